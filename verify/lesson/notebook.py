"""The lesson, as a marimo notebook. The computation is in verify/lesson/scenes."""

# marimo shows the bare expression that ends a cell, and a row of a table cannot be wrapped.
# ruff: noqa: B018, E501

import marimo

app = marimo.App(width="medium", app_title="DC programming, seen")

with app.setup:
    import marimo as mo

    from verify.lesson import own_data, page
    from verify.lesson.scenes import (
        counterexamples,
        decomposition,
        fitting,
        inner,
        majorants,
        misprints,
        penalties,
        terms,
        zero_one,
    )


@app.cell(hide_code=True)
def _() -> None:
    page.style()
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    # DC programming, seen

    Many functions that are not convex are a *difference of convex* (DC) functions,
    $F = \col{g}{g} - \col{h}{h}$. One simple idea then turns a convex solver into a method for
    $F$. This lesson shows that idea at work on two classifiers, and what can go wrong. You need to
    know what a convex function is, and nothing else. Each term keeps one colour in formulas and
    pictures.

    1. [Two nonconvex terms](#scene-1)
    2. [One step of DCA](#scene-2)
    3. [DCA on data](#scene-3)
    4. [Inside sGS-ADMM](#scene-4)
    5. [What “converged” does not mean](#scene-5)
    6. [The 0/1 loss](#scene-6)
    7. [Find the bug](#scene-7)
    8. [Your own decomposition](#scene-8)
    9. [The penalties](#scene-9)

    The classifiers come from two papers. A label such as (SQ 11) gives the paper and its equation
    number. Both papers have misprints; the formulas here are corrected, and scene 7 tries the
    originals.

    - **SQ:** Sun and Qu, *DCA for Sparse Quadratic Kernel-Free Least Squares Semi-Supervised
      Support Vector Machine*, 2022, doi:10.3390/math10152714.
    - **YG:** Yang and Gao, *Optimality conditions and algorithms for sparse support vector
      machines with ℓ₁ regular terms* (in Chinese), 2024, doi:10.48014/fcpm.20240411001.
    """)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.handout_button()
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ## 1. Two nonconvex terms

    We have $n$ points $x_1, \dots, x_n$, called *rows*, whose coordinates are called *features*.
    Each row belongs to [class +1]{positive} or [class −1]{negative}. For a few *labeled* rows we
    are told the class $y_i$. The rest are *unlabeled*. We want a function whose sign predicts the
    class:

    $$f(x) = \tfrac12 x^\top Q x + b^\top x + c$$

    The unknowns are the symmetric matrix $Q$, the vector $b$ and the number $c$. List their
    entries in one vector $w$ of *coefficients* $w_j$. For a fixed row, $f(x_i)$ is linear in $w$.
    The band $|f| < 1$ around the curve $f = 0$ is the *margin*, and we would like it wide and
    empty.
    """)
    return


@app.cell
def _() -> None:
    page.show(terms.TASK)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    SQ choose $w$ by minimising a sum $F(w)$ of four terms (SQ 11). A subscript $+$ replaces a
    negative number by 0. The weights $C_1, C_2, \lambda, \lambda_1 \ge 0$ are ours to choose;
    $C_1 = 1$ unless we say otherwise.

    | Term | Formula | What it asks for | Convex? |
    |:--|:--|:--|:--|
    | [margin]{margin} | $\col{margin}{\frac{1}{2n} \sum_i \lVert Q x_i + b \rVert^2}$ | a gentle slope of $f$, so a wide margin | yes |
    | [labeled]{labeled} | ${\col{labeled}{C_1 \sum_{\text{labeled}} (1 - y_i f(x_i))_+}}$ | labeled rows beyond the margin, on their own side | yes |
    | [unlabeled]{unlabeled} | ${\col{unlabeled}{C_2 \sum_{\text{unlabeled}} (1 - \lvert f(x_i) \rvert)_+}}$ | other rows beyond the margin, on either side | no |
    | [penalty]{penalty} | $\col{penalty}{\sum_j \min(\lambda, \lambda_1 \lvert w_j \rvert)}$ | few nonzero coefficients | no |

    The margin term is a convex quadratic in $w$, so we write it
    $\col{margin}{\tfrac12 w^\top G w}$, where $G$ is a fixed positive semidefinite matrix made
    from the rows. A loss shaped like $\col{labeled}{(1 - y f)_+}$ is called a *hinge*. Now for the
    two terms that are not convex.

    ### The penalty

    We would like to [count]{count} the nonzero coefficients and pay $\lambda$ for each, but a
    count has no slope to follow. The [capped penalty]{penalty} joins its two levels by a ramp. For
    one coefficient $w$ it is a convex [g]{g} minus a convex [h]{h}:

    $$\col{penalty}{\min(\lambda, \lambda_1 |w|)}
    = \col{g}{\lambda_1 |w|} - \col{h}{(\lambda_1 |w| - \lambda)_+}$$
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    penalty = page.controls(terms.PENALTY)
    penalty
    return (penalty,)


@app.cell
def _(penalty: page.Row) -> None:
    page.show(terms.PENALTY, penalty)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ### The unlabeled loss

    An unlabeled row would pay the hinge $\col{positive}{\eta = (1 - f)_+}$ if its class were $+1$,
    and $\col{negative}{\gamma = (1 + f)_+}$ if it were $-1$. It pays the lesser. Sums and maxima
    of convex functions are convex, so this too is a [g]{g} minus an [h]{h}:

    $$\col{unlabeled}{(1 - |f|)_+} = \min(\col{positive}{\eta}, \col{negative}{\gamma})
    = \col{g}{(\eta + \gamma)} - \col{h}{\max(\eta, \gamma)}$$

    Collect the convex terms and every [g]{g} in one function, and every [h]{h} in another. Then
    the whole objective is $F = \col{g}{g} - \col{h}{h}$.
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    loss = page.controls(terms.UNLABELED_LOSS)
    loss
    return (loss,)


@app.cell
def _(loss: page.Row) -> None:
    page.show(terms.UNLABELED_LOSS, loss)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.question(
        "Which slider makes the capped penalty look like the count? And where does the "
        "unlabeled loss bend the wrong way for a convex function?",
        "Raising λ₁ narrows the notch to |w| < λ/λ₁. The unlabeled loss bends the wrong way "
        "only at its peak, f = 0, where the lesser hinge changes from γ to η.",
    )
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ## 2. One step of DCA

    A convex [h]{h} lies above each of its tangents. The slope of a tangent at $w$ is a
    *subgradient*, and $\col{h}{\partial h(w)}$ is the set of them: the derivative alone where $h$
    is smooth, and a whole range of slopes at a kink.

    Stand at a point $w^k$, where $k$ counts the steps. Pick a subgradient $\col{h}{\bar w}$ there,
    and put that tangent in place of [h]{h}. The result is the [majorant]{majorant}. It is convex,
    lies above $F$, and touches $F$ at $w^k$:

    $$F(w) \le \col{majorant}{g(w) - h(w^k) - \bar w^\top (w - w^k)},
    \qquad \col{h}{\bar w \in \partial h(w^k)}$$

    The *DC algorithm* (DCA) moves to the majorant's lowest point, calls it $w^{k+1}$, and repeats.
    So $F$ cannot rise. Here is the model of scene 1 with $f = wx$, two labeled rows at
    $x = \pm\tfrac14$, $C_1 = 3.2$ and $\lambda_1 = 1$. For $w < 4$:

    $$F(w) = \col{margin}{\tfrac12 w^2} + \col{labeled}{6.4\,(1 - w/4)} +
    \col{penalty}{\min(\lambda, |w|)},
    \qquad \col{h}{h(w) = (|w| - \lambda)_+}$$
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    majorant = page.controls(majorants.STEPS)
    majorant
    return (majorant,)


@app.cell
def _(majorant: page.Row) -> None:
    page.show(majorants.STEPS, majorant)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.question(
        "Step until DCA stops. Then set λ = 0.9 and try the starts −1 and 2. Does it always "
        "find the lowest point?",
        "No. From −1 it stops at w = 0.6, where F = 6.22. From 2 it stops at w = 1.6, where F = "
        "6.02. DCA sees only the piece of h that it stands on. You now know enough for [scene "
        "8](#scene-8).",
    )
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ## 3. DCA on data

    For the whole model, taking the tangent of [h]{h} does two plain things. First, SQ count the
    hinges $\eta$ and $\gamma$ as variables of their own, so the tangent of
    $\col{h}{\max(\eta, \gamma)}$ is whichever is greater now. Subtracting it leaves each unlabeled
    row with its lesser hinge. The row is treated as labeled, with the *guess* $\hat y_i = \pm 1$,
    the sign of its present $f(x_i)$ (SQ 15, 16). Second, each large coefficient gets a slope that
    cancels its penalty:

    $$\col{h}{\bar w_j} = \begin{cases} \lambda_1 \operatorname{sign} w^k_j & \text{if } |w^k_j| >
    \lambda / \lambda_1 \\
    0 & \text{otherwise} \end{cases} \tag{SQ 17}$$

    With $\|w\|_1 = \sum_j |w_j|$, the *ℓ₁ norm*, the step is this convex problem. Its objective is
    the [majorant]{majorant} less a constant.

    $$\begin{aligned} \min_w \;\; & \col{margin}{\tfrac12 w^\top G w} + \col{penalty}{\lambda_1
    \|w\|_1} -
    \col{h}{\bar w^\top w} \\
    & + \col{labeled}{C_1 \textstyle\sum_{\text{labeled}} (1 - y_i f(x_i))_+} \\
    & + \col{unlabeled}{C_2 \textstyle\sum_{\text{unlabeled}} (1 - \hat y_i f(x_i))_+}
    \end{aligned} \tag{SQ 18}$$

    Step 0 ignores the unlabeled hinges and has $\bar w = 0$. We hid most of the labels (*draw*
    picks which are kept), so we can cross out the wrong predictions. The table solves each step
    twice: by CVXPY, a general tool for convex problems, and by the paper's own method, sGS-ADMM,
    which is scene 4.

    By default the coefficients refer to features rescaled to mean 0 and deviation 1, and the axes
    show the original units. For two columns of your own, start the lesson with
    `python -m verify.lesson FILE`.
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    data = page.Row("fit", fitting.sources(own_data.received()))
    data
    return (data,)


@app.cell
def _(data: page.Row) -> tuple[page.Row]:
    sample = page.Row("fit", fitting.sample(**data.chosen))
    sample
    return (sample,)


@app.cell
def _() -> tuple[page.Row]:
    weights = page.controls(fitting.STEPS)
    weights
    return (weights,)


@app.cell
def _(data: page.Row, sample: page.Row, weights: page.Row) -> None:
    page.show(fitting.STEPS, data, sample, weights)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.question(
        "Step through 2circles and watch the boxed rows. Then try other draws. Does F always "
        "fall from step to step? Does the number of wrong rows?",
        "F never rises, on any draw. The number of wrong rows can: the opening draw was picked "
        "because DCA does well on it, and on others DCA settles into the mistakes of its start.",
    )
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ## 4. Inside sGS-ADMM

    Problem (SQ 18) is convex, but its kinks tie all the coefficients together. The *alternating
    direction method of multipliers* (ADMM) pulls it apart into pieces that each have a formula, in
    three moves.

    **Give each kink its own variable.** A hinge $(1 - y f)_+$ is the least $\xi \ge 0$ with
    $y f + \xi \ge 1$. This $\xi$ is a *slack*. A *surplus* $r \ge 0$ makes the inequality an
    equation. The hinges $\eta$ and $\gamma$ of scene 1 become slacks in the same way, and a copy
    $z$ of $w$ takes over the ℓ₁ norm. That gives four kinds of constraint:

    $$\begin{aligned}
    \col{labeled}{y_i f(x_i) + \xi_i - r_{1i} - 1} &= 0 && \col{labeled}{\text{labeled}} \text{:
    each labeled row} \\
    \col{positive}{f(x_i) + \eta_i - r_{2i} - 1} &= 0 && \col{positive}{\text{positive}} \text{:
    each unlabeled row} \\
    \col{negative}{-f(x_i) + \gamma_i - r_{3i} - 1} &= 0 && \col{negative}{\text{negative}} \text{:
    each unlabeled row} \\
    \col{penalty}{w - z} &= 0 && \col{penalty}{\text{copy}} \text{: each coefficient}
    \end{aligned} \tag{SQ 19}$$

    In the objective, $z$ stands in the ℓ₁ norm, and each hinge is replaced by its slack: $\eta_i$
    for a row guessed $+1$, and $\gamma_i$ for a row guessed $-1$.

    **Charge for broken constraints.** Stack the left sides in a vector $R$ of *residuals*. Give
    each a price, its *multiplier*; call the prices $s = (s_1, s_2, s_3, s_4)$, by kind. Add a
    spring of stiffness $\sigma > 0$. The result is the *augmented Lagrangian*:

    $$L = \text{objective} + s^\top R + \tfrac{\sigma}{2} \|R\|^2 \tag{SQ 22}$$

    **Minimise one block of variables at a time,** with the others held. One iteration is:

    | | Block | What minimising $L$ takes |
    |:--|:--|:--|
    | 1 | $w$ | one linear system, since $L$ is quadratic in $w$ |
    | 2 | $\xi, \eta, \gamma$ | for each entry, the lowest point of a parabola, raised to 0 if negative |
    | 3 | $w$ again | the same system. Going there and back is a *symmetric Gauss–Seidel* (sGS) sweep |
    | 4 | $r, z$ | $r$ as in 2, and $z = \operatorname{soft}(w + s_4/\sigma,\ \lambda_1/\sigma)$ (SQ 33) |
    | 5 | $s$ | no minimising: the prices follow what is still broken, $s \leftarrow s + \tau \sigma R$ |

    Here *soft* moves each entry of its first argument towards 0 by its second, and stops at 0. The
    step length $\tau$ must lie between 0 and 1.618. Then the method converges for every $\sigma$,
    but not equally fast.

    Below it solves one DCA step on 2circles. Four curves are the sizes of the residuals.
    [Dual]{margin} says how far the slopes of the objective are from balancing the prices. The
    prices also give a lower bound on the minimum, and **gap** is the relative distance from the
    objective down to that bound.
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    admm = page.controls(inner.RESIDUALS)
    admm
    return (admm,)


@app.cell
def _(admm: page.Row) -> None:
    page.show(inner.RESIDUALS, admm)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.question(
        "Find the best fixed σ. Which curves lag when σ is far too small, and which when it is "
        "far too large? Then let the solver adapt σ as it goes.",
        "The best lies near 0.1 to 0.3. A weak spring leaves the constraints broken. A stiff "
        "one keeps them, but lets w move so little that dual lags. An adapting σ needs under "
        "1,000 iterations from every start at τ = 1.6.",
    )
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ## 5. What “converged” does not mean

    When DCA stops, [g]{g} and [h]{h} share a slope. That is the weakest of three things that one
    might hope for:

    | Grade of $w$ | Meaning |
    |:--|:--|
    | critical | some slope lies in both $\col{g}{\partial g(w)}$ and $\col{h}{\partial h(w)}$ |
    | local minimiser | no point nearby has a lower $F$ |
    | global minimiser | no point at all has a lower $F$ |

    Each implies the one above it. This library's *audit* takes a point, works out from the
    definitions what can be proved about it, and gives it a grade. It trusts nothing that the
    solver says.

    ### Local, but not global

    In this scene $Q = 0$, so the curve $f = 0$ is a line. Two labels cannot say how four clusters
    pair up. Each start is a dotted line through the origin, with an arrow to the side that it
    calls $+1$.
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    starts = page.controls(counterexamples.TWO_STARTS)
    starts
    return (starts,)


@app.cell
def _(starts: page.Row) -> None:
    page.show(counterexamples.TWO_STARTS, starts)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ### Critical, but not local

    This is scene 2 with $\lambda = 0.6$, standing on the kink of [h]{h} at $w = 0.6$. Every slope
    from 0 to 1 is a subgradient there.
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    kink = page.controls(counterexamples.CRITICAL)
    kink
    return (kink,)


@app.cell
def _(kink: page.Row) -> None:
    page.show(counterexamples.CRITICAL, kink)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ### Lower, but useless

    Nothing in $F$ asks for two classes. The constant $f = +1$ has every unlabeled row beyond the
    margin, and pays only for its one coefficient and for the labeled rows of class $-1$. We run
    DCA from three starts: the labeled rows' fit (step 0 of scene 3), the constant $f = +1$, and
    the constant $f = -1$. Raising $C_2$ makes rows inside the margin dearer.

    A *balance band* changes the model: the share of unlabeled rows that are guessed $+1$ must lie
    in the band.
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    balance = page.controls(counterexamples.CONSTANT)
    balance
    return (balance,)


@app.cell
def _(balance: page.Row) -> None:
    page.show(counterexamples.CONSTANT, balance)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.question(
        "From which C₂ on does a constant win? Would a stronger optimiser help?",
        "From C₂ = 1 on this slider. A stronger optimiser would only find the useless answer "
        "more surely. The model has to change: with the band, the lowest end separates the rows "
        "at every C₂.",
    )
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ## 6. The 0/1 loss

    The second paper, YG, fits a line $f(x) = b^\top x + c$ to rows that all have labels. A row's
    *violation* $u_i = 1 - y_i f(x_i)$ is positive if it is inside the margin or on the wrong side.
    The [0/1 loss]{count} charges such a row a fixed price $C$, however far off it is:

    $$\min_{b, c} \;\; \col{penalty}{\|b\|_1} + \col{count}{C \cdot (\text{the number of rows with
    } u_i > 0)}
    \tag{YG 12}$$

    (We keep the letters of scene 1, so ours differ from that paper's.) The [hinge]{labeled}
    $\col{labeled}{u_+}$ is the convex stand-in for this loss. The *ramp* of width $\delta$ is a
    closer, DC one:

    $$\min(1, u_+ / \delta) = \col{g}{u_+ / \delta} - \col{h}{(u / \delta - 1)_+}$$
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    losses = page.controls(zero_one.LOSSES)
    losses
    return (losses,)


@app.cell
def _(losses: page.Row) -> None:
    page.show(zero_one.LOSSES, losses)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ### Why count?

    One row of class $+1$ sits on the wrong side. The [hinge]{labeled} charges it by distance, and
    the [0/1 loss]{count} charges it $C = 1$.
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    outlier = page.controls(zero_one.OUTLIER)
    outlier
    return (outlier,)


@app.cell
def _(outlier: page.Row) -> None:
    page.show(zero_one.OUTLIER, outlier)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ### The prox

    A count has no useful slope, but one small problem with it can be solved exactly. Given a
    number $v$ and a *prox step* $t > 0$, find the $u$ that minimises $\tfrac12 (u - v)^2$, plus
    $tC$ if $u > 0$. The answer is the *prox* of $v$. A positive $v$ has two candidates: move to 0
    and pay $v^2/2$, or stay and pay $tC$. So

    $$\col{count}{\operatorname{prox}_t(v)} = \begin{cases} 0 & \text{if } 0 < v \le \sqrt{2 t C}
    \\
    v & \text{otherwise} \end{cases}$$

    We say that a row left with $u > 0$ is *given up*.
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    prox = page.controls(zero_one.PROX)
    prox
    return (prox,)


@app.cell
def _(prox: page.Row) -> None:
    page.show(zero_one.PROX, prox)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ### An ADMM that need not converge

    YG use the recipe of scene 4. The violations $u$ become variables, tied to the line by
    constraints with multipliers $\mu$. A copy $z$ of $b$ takes the ℓ₁ norm, with multipliers
    $\sigma q$. One iteration is:

    | Block | Update | |
    |:--|:--|:--|
    | $u$ | $u_i = \col{count}{\operatorname{prox}_{1/\sigma}(v_i)}$, where $v_i = 1 - y_i f(x_i) + \mu_i / \sigma$ | (YG 19) |
    | $z$ | $z = \operatorname{soft}(b - q,\ 1/\sigma)$ | (YG 20) |
    | $b, c$ | by least squares, pull $b$ towards $z + q$, and the rows that the prox moved to 0 towards the margin | (YG 21, 22) |
    | $\mu$ | on those rows, add $\sigma (1 - y_i f(x_i))$; on the others, set it to 0 | (YG 23) |
    | $q$ | $q \leftarrow q + (z - b)$ | (YG 24) |

    This problem is not convex, so scene 4's guarantee is gone. A row near the jump of the prox is
    given up, the line moves, the row is taken back, and so on. Here $C = 1$.
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    cycling = page.controls(zero_one.CYCLING)
    cycling
    return (cycling,)


@app.cell
def _(cycling: page.Row) -> None:
    page.show(zero_one.CYCLING, cycling)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.question(
        "Is there a fixed σ in the menu at which the ADMM settles on a useful line? What does a "
        "rising σ do?",
        "There is none. Below σ = 2 it never settles. Above 2 the jump √(2/σ) lies below the "
        "first violations, which are all 1, so every row is given up. A rising σ narrows the "
        "prox's flat part until no row changes sides, and then the ADMM converges.",
    )
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ### Where it can rest

    A line is *P-stationary* (P for prox) for the step $t$ if there are multipliers $\mu$ that
    balance the slope of the ℓ₁ norm, and with which the prox moves no row. With $z$ and $q$
    eliminated, that reads:

    $$\begin{gathered} \sum_i \mu_i y_i x_i \in \col{penalty}{\partial \|b\|_1}, \quad \sum_i \mu_i
    y_i = 0, \\
    u_i = \col{count}{\operatorname{prox}_t(u_i + t \mu_i)} \text{ for each row} \end{gathered}
    \tag{YG 17}$$

    The last condition gets harder as $t$ grows. A row that is given up must stay beyond the jump
    $\sqrt{2tC}$, and a row on the margin must keep $t \mu_i$ short of it. The largest step that
    passes is

    $$t^* = \min\Big(\min_{u_i > 0} \frac{u_i^2}{2C},\; \min_{u_i = 0} \frac{2C}{\mu_i^2}\Big)$$

    The ADMM has $t = 1/\sigma$, so it can rest at this line only if $\sigma \ge 1/t^*$. That is
    why a rising $\sigma$ helps. A large $t^*$ does not mean a good line: the better constant
    $f = \pm 1$ has $t^* = 2/C$. (The library's reports print $t^*$ under the paper's name, “γ*”.)
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    rest = page.controls(zero_one.STATIONARITY)
    rest
    return (rest,)


@app.cell
def _(rest: page.Row) -> None:
    page.show(zero_one.STATIONARITY, rest)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ## 7. Find the bug

    Neither paper works as printed. Choose a misprint, and a program that follows it is run on a
    small problem. The audit of scene 5, which is not told your choice, has two ways to catch it.

    - **Check each update.** In scenes 3, 4 and 6, each block is defined by what came before it.
      The audit works it out afresh from that definition, and compares. The picture shows the first
      block that differs, entry by entry: each cross should sit in its circle.
    - **Check the final answer** of the convex problem (SQ 18). It passes if its objective is
      within a millionth of a proved lower bound, and fails if a clearly better point is found. (A
      check that can prove neither is *inconclusive*.) We let sGS-ADMM run for 500 iterations.

    A misprint in the model has only an answer to check. For DCA and the 0/1 ADMM we check only the
    updates.
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    misprint = page.controls(misprints.MISPRINT)
    misprint
    return (misprint,)


@app.cell
def _(misprint: page.Row) -> None:
    page.show(misprints.MISPRINT, misprint)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.question(
        "Go through the four misprints of sGS-ADMM. Which would you miss if you checked only "
        "the final answer? Then find a σ at which neither check catches the wrong threshold of "
        "z.",
        "The stale w and τ = 1.9 both reach the right answer here, so only the check of each "
        "update sees them. At σ = 1 the thresholds λ₁ and λ₁/σ are equal, which is why a test "
        "should never use σ = 1 alone.",
    )
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ## 8. Your own decomposition

    Pick an example, or type [g]{g} and [h]{h} and press Enter. Write them in `w`, or in `w1` and
    `w2` (`x` and `y` work too), with `+ - * / ^`, `|w|`, `max`, `min`, `sqrt`, `exp`, `log`,
    `sin`, `cos` and `cosh`. Each variable stays between −3 and 3. With two variables, the pictures
    show level curves.

    An *end* is a point at which DCA stops. Its *basin* is the set of starts from which DCA reaches
    it. Each basin has its own tint. We stop when a step is shorter than 0.0001.

    One $F$ has many decompositions. For any $\rho \ge 0$, adding the same bowl to both parts
    changes nothing in $F$:

    $$F(w) = \col{g}{\big(g(w) + \tfrac{\rho}{2} \|w\|^2\big)} - \col{h}{\big(h(w) +
    \tfrac{\rho}{2} \|w\|^2\big)}$$

    But it does change DCA, because the [majorant]{majorant} gains
    $\col{majorant}{\tfrac{\rho}{2} \|w - w^k\|^2}$.
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    example = page.Row("own", decomposition.CHOICE)
    example
    return (example,)


@app.cell
def _(example: page.Row) -> tuple[page.Row]:
    formulas = page.Row("own", decomposition.fields(**example.chosen))
    formulas
    return (formulas,)


@app.cell
def _() -> tuple[page.Row]:
    curvature = page.controls(decomposition.OWN)
    curvature
    return (curvature,)


@app.cell
def _() -> tuple[mo.ui.anywidget]:
    start = page.start_picker(decomposition.OWN, decomposition.START)
    start
    return (start,)


@app.cell
def _(curvature: page.Row, formulas: page.Row, start: mo.ui.anywidget) -> None:
    page.show(decomposition.OWN, formulas, curvature, start=start.value["start"])
    return


@app.cell(hide_code=True)
def _() -> None:
    page.question(
        "On the two wells, raise ρ. What happens to F, to the majorant and to the number of "
        "steps? Then choose the g that is not convex. Which ρ mends it?",
        "F stays as it is. The majorant narrows, so the steps shorten and there are more of "
        "them: the less curvature h has, the better. The second derivative of w²/2 + 2cos(w) is "
        "1 − 2cos(w), which is at least −1, so ρ = 1 is just enough.",
    )
    return


@app.cell(hide_code=True)
def _() -> None:
    page.text(r"""
    ## 9. The penalties

    The ℓ₁ norm makes small coefficients exactly 0, which we want. It also shrinks the large ones,
    which we do not. Each penalty below repairs that by subtracting a convex [h]{h}:

    $$\col{penalty}{\text{penalty}(w)} = \col{g}{\lambda_1 \|w\|_1} - \col{h}{h(w)}$$

    So DCA's step is still (SQ 18), and only the slope $\col{h}{\bar w}$ changes. It has the sign
    of $w_j$. Its size is a refund: at 0 the coefficient feels the whole pull of ℓ₁, and at
    $\lambda_1$ it feels none. The number $a > 0$ sets how late the refund comes.

    | Penalty | The refund $\col{h}{\lvert \bar w_j \rvert}$ |
    |:--|:--|
    | capped ℓ₁ | 0 up to $\lvert w_j \rvert = \lambda / \lambda_1$, and then $\lambda_1$ |
    | SCAD (smoothly clipped absolute deviation) | 0 up to $\lvert w_j \rvert = \lambda_1$, then rising evenly to $\lambda_1$ at $a \lambda_1$ |
    | MCP (minimax concave penalty) | $\min(\lvert w_j \rvert / a,\ \lambda_1)$ |
    | log | $\lambda_1 \lvert w_j \rvert / (a + \lvert w_j \rvert)$ |
    | top-$K$ | $\lambda_1$ for the $K$ largest coefficients, and 0 for the rest |

    The data and the other weights are those of 2circles in scene 3. Two circles around the origin
    need only $Q_{11}$, $Q_{22}$ and $c$. Top-$K$ compares the coefficients with each other, so the
    left picture holds the other five at 1.
    """)
    return


@app.cell
def _() -> tuple[page.Row]:
    family = page.Row("penalties", penalties.CHOICE)
    family
    return (family,)


@app.cell
def _(family: page.Row) -> tuple[page.Row]:
    shape = page.Row("penalties", penalties.parameter(**family.chosen))
    shape
    return (shape,)


@app.cell
def _() -> tuple[page.Row]:
    slope = page.controls(penalties.FAMILY)
    slope
    return (slope,)


@app.cell
def _(family: page.Row, shape: page.Row, slope: page.Row) -> None:
    page.show(penalties.FAMILY, family, shape, slope)
    return


@app.cell(hide_code=True)
def _() -> None:
    page.question(
        "At λ₁ = 1, ℓ₁ alone shrinks the fit until 14% of the hidden labels are wrong. Which "
        "penalty does no better at its opening shape, and can you mend it? Does any penalty "
        "help at λ₁ = 2?",
        "SCAD. Its refund begins only at |w| = λ₁, and these coefficients are barely that "
        "large. With a = 2.1 it comes fast enough, and only Q₁₁, Q₂₂ and c are left. At λ₁ = 2 "
        "none helps at its opening shape: DCA starts from an ℓ₁ fit, which has already lost the "
        "circle.",
    )
    return


@app.cell(hide_code=True)
def _() -> None:
    misprints.prepare()
    page.end()
    return


if __name__ == "__main__":
    app.run()
