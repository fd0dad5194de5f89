% A whole program to time with and without `tilefly exec`: octave-cli density_matrix.m [ORBITALS]
% It finds the density matrix of an insulator by trace-correcting purification, as electronic-structure codes
% do. Each step squares a matrix, which drives its eigenvalues to 1 for the occupied states and 0 for the rest.
orbitals = 6500;
if nargin > 0
  orbitals = str2double(argv(){1});
end
occupied = floor(orbitals / 2);

% Levels at -1 and 1, which a random coupling widens into two bands within -bound to bound.
bound = 1.5;
rand("state", 1);
hamiltonian = (rand(orbitals) - 0.5) * (0.5 / sqrt(orbitals));
hamiltonian += hamiltonian';
hamiltonian += diag(2 * ((1:orbitals) > occupied) - 1);

tic;
density = (bound * eye(orbitals) - hamiltonian) / (2 * bound);
for step = 1:100
  square = density * density;
  if trace(density) - trace(square) < 1e-10 * orbitals
    break;
  elseif trace(density) > occupied
    density = square;
  else
    density *= 2;
    density -= square;
  end
end
seconds = toc;

% The result is a projector onto that many states, and commutes with the Hamiltonian.
probe = rand(orbitals, 1) - 0.5;
probe /= norm(probe);
projected = density * probe;
residual = max([norm(density * projected - projected), abs(trace(density) / occupied - 1), ...
                norm(hamiltonian * projected - density * (hamiltonian * probe))]);
printf("%d products in %.2f s, energy %.8f, residual %.1e\n", step, seconds, density(:)' * hamiltonian(:), residual);
assert(residual < 1e-8);
