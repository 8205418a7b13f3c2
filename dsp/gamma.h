// The tail of the gamma distribution: how often a sum of `a` noise powers passes x.
#pragma once

// The log of the regularised upper incomplete gamma function.
double log_gamma_tail(double a, double x);

// The x at which log_gamma_tail(a, x) = y < 0, by the loose iteration that defines the pulse thresholds.
double inverse_log_gamma_tail(double a, double y);
