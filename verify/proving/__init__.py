"""Write the proofs that `verify/proof.py` checks. All searching and repairing is here."""

from verify.proving.writer import NoProofError, Proof, prove

__all__ = ["NoProofError", "Proof", "prove"]
