function total_variation(file, wrong)
% Denoise by total variation, and save the data and the iterates for total_variation.py's declare.
% With wrong = true, z has the wrong sign in the right-hand side.
  if nargin < 2, wrong = false; end
  n = 40; lam = 0.6; sigma = 2.5;
  b = kron([0; 3; -1; 2], ones(n / 4, 1)) + 0.5 * sin((1:n)' .^ 2);
  D = diff(eye(n));
  x = zeros(n, 1); z = zeros(n - 1, 1); y = z;
  trace = struct('x', x, 'z', z, 'y', y, 'sigma', sigma);
  for k = 1:12
    x = (eye(n) + sigma * (D' * D)) \ (b + D' * ((1 - 2 * wrong) * sigma * z - y));
    v = D * x + y / sigma;
    z = sign(v) .* max(abs(v) - lam / sigma, 0);
    y = y + sigma * (D * x - z);
    trace(end + 1) = struct('x', x, 'z', z, 'y', y, 'sigma', sigma);
  end
  save('-v7', file, 'b', 'lam', 'trace');
end
