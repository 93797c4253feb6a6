function sgs_admm(case_file, answer_file, as_printed)
  % Solve the subproblem (18) of an exported case by sGS-ADMM, in GNU Octave or MATLAB.
  % With as_printed true, the z update has the threshold that (33) prints.
  %
  %   python -m verify.export heart --out case.mat
  %   octave-cli --path examples --eval "sgs_admm('case.mat', 'answer.mat')"
  %   python -m verify.check case.mat answer.mat

  p = load(case_file);
  sigma = p.sigma;
  tau = 1.6;
  threshold = p.lam1 / sigma;
  if nargin > 2 && as_printed
    threshold = p.lam1;
  end

  DA = p.D * p.A;
  B = p.B;
  d = size(p.G, 1);
  R = chol(p.G + sigma * (DA' * DA + 2 * (B' * B) + eye(d)));
  % Any start converges. From the suggested one the trace exercises every update, which it may not
  % from zero: where the labeled rows are separable, xi would stay 0.
  [w_half, w, z, s4] = deal(start(p, 'w', d), start(p, 'w', d), start(p, 'z', d), start(p, 's4', d));
  l = size(DA, 1);
  u = size(B, 1);
  [xi, r1, s1] = deal(start(p, 'xi', l), start(p, 'r1', l), start(p, 's1', l));
  [eta, r2, s2] = deal(start(p, 'eta', u), start(p, 'r2', u), start(p, 's2', u));
  [gamma, r3, s3] = deal(start(p, 'gamma', u), start(p, 'r3', u), start(p, 's3', u));

  for k = 0:50000
    if k <= 30  % the start and the first iterations are enough to place a wrong formula
      trace(k + 1) = struct('w_half', w_half, 'xi', xi, 'eta', eta, 'gamma', gamma, 'w', w, ...
                            'r1', r1, 'r2', r2, 'r3', r3, 'z', z, ...
                            's1', s1, 's2', s2, 's3', s3, 's4', s4, 'sigma', sigma, 'tau', tau);
    end
    before = [w; r1; r2; r3; z; s1; s2; s3; s4];

    fixed = p.w_bar - s4 + sigma * z - DA' * (s1 - sigma * (r1 + 1)) ...
            - B' * (s2 - s3 - sigma * (r2 - r3));
    w_half = R \ (R' \ (fixed - sigma * (DA' * xi + B' * (eta - gamma))));  % (24)

    xi = max(r1 + 1 - DA * w_half - (p.c1 + s1) / sigma, 0);                % (25)
    eta = max(r2 + 1 - B * w_half - (s2 - p.eta_bar) / sigma, 0);           % (26)
    gamma = max(r3 + 1 + B * w_half - (s3 - p.gamma_bar) / sigma, 0);       % (27)

    w = R \ (R' \ (fixed - sigma * (DA' * xi + B' * (eta - gamma))));       % (29)

    r1 = max(DA * w + xi + s1 / sigma - 1, 0);                              % (30)
    r2 = max(B * w + eta + s2 / sigma - 1, 0);                              % (31)
    r3 = max(-B * w + gamma + s3 / sigma - 1, 0);                           % (32)
    z = sign(w + s4 / sigma) .* max(abs(w + s4 / sigma) - threshold, 0);    % (33)

    s1 = s1 + tau * sigma * (DA * w + xi - r1 - 1);                         % Step 5
    s2 = s2 + tau * sigma * (B * w + eta - r2 - 1);
    s3 = s3 + tau * sigma * (-B * w + gamma - r3 - 1);
    s4 = s4 + tau * sigma * (w - z);

    if norm([w; r1; r2; r3; z; s1; s2; s3; s4] - before, Inf) < 1e-10
      break
    end
  end

  save('-v7', answer_file, 'w', 's1', 's2', 's3', 'trace');
end

function x = start(p, name, count)
  % The case's suggestion for one variable, or zeros if it makes none.
  x = zeros(count, 1);
  if isfield(p, ['start_' name])
    x(:) = p.(['start_' name]);
  end
end
