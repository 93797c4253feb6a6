# Solve the subproblem (18) of an exported case by sGS-ADMM, in Julia with MAT.jl.
#
#   python -m verify.export heart --out case.mat
#   julia examples/sgs_admm.jl case.mat answer.mat
#   python -m verify.check case.mat answer.mat

using LinearAlgebra
using MAT

function solve(p)
    # MAT.jl reads a vector as an n x 1 matrix, and a single entry as a number.
    vector(name) = vec(collect(Float64, p[name]))
    σ, τ, d = p["sigma"], 1.6, size(p["G"], 1)
    DA, B = p["D"] * p["A"], reshape(p["B"], :, d)
    w̄, η̄, γ̄ = vector.(("w_bar", "eta_bar", "gamma_bar"))
    R = cholesky(Symmetric(p["G"] + σ * (DA' * DA + 2 * B' * B + I)))
    names = ("xi", "eta", "gamma", "w", "r1", "r2", "r3", "z", "s1", "s2", "s3", "s4")
    ξ, η, γ, w, r1, r2, r3, z, s1, s2, s3, s4 = vector.("start_" .* names)
    w_half, trace = w, Any[]

    for l in 0:50_000
        if l <= 30  # the start and the first iterations are enough to place a wrong formula
            state = Dict{String,Any}(zip(names, (ξ, η, γ, w, r1, r2, r3, z, s1, s2, s3, s4)))
            push!(trace, merge(state, Dict("w_half" => w_half, "sigma" => σ, "tau" => τ)))
        end
        before = [w; r1; r2; r3; z; s1; s2; s3; s4]

        fixed = w̄ - s4 + σ * z - DA' * (s1 - σ * (r1 .+ 1)) - B' * (s2 - s3 - σ * (r2 - r3))
        w_half = R \ (fixed - σ * (DA' * ξ + B' * (η - γ)))               # (24)

        ξ = max.(r1 .+ 1 - DA * w_half - (p["c1"] .+ s1) / σ, 0)          # (25)
        η = max.(r2 .+ 1 - B * w_half - (s2 - η̄) / σ, 0)                  # (26)
        γ = max.(r3 .+ 1 + B * w_half - (s3 - γ̄) / σ, 0)                  # (27)

        w = R \ (fixed - σ * (DA' * ξ + B' * (η - γ)))                    # (29)

        r1 = max.(DA * w + ξ + s1 / σ .- 1, 0)                            # (30)
        r2 = max.(B * w + η + s2 / σ .- 1, 0)                             # (31)
        r3 = max.(-B * w + γ + s3 / σ .- 1, 0)                            # (32)
        z = sign.(w + s4 / σ) .* max.(abs.(w + s4 / σ) .- p["lam1"] / σ, 0)  # (33)

        s1 += τ * σ * (DA * w + ξ - r1 .- 1)                              # Step 5
        s2 += τ * σ * (B * w + η - r2 .- 1)
        s3 += τ * σ * (-B * w + γ - r3 .- 1)
        s4 += τ * σ * (w - z)

        norm([w; r1; r2; r3; z; s1; s2; s3; s4] - before, Inf) < 1e-10 && break
    end
    return Dict("w" => w, "s1" => s1, "s2" => s2, "s3" => s3, "trace" => trace)
end

matwrite(ARGS[2], solve(matread(ARGS[1])))
