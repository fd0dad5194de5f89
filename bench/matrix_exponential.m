% A whole program to time with and without `tilefly exec`: octave-cli matrix_exponential.m
% The exponential of a skew-symmetric matrix is orthogonal, which gives a check.
n = 5000;
randn("state", 1);
a = randn(n);
a = a - a';
tic;
q = expm(a);
seconds = toc;
x = randn(n, 1);
printf("%.2f s, error %.1e\n", seconds, norm(q' * (q * x) - x) / norm(x));
