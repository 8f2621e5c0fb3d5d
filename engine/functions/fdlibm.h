/* fdlibm.h: the library that defines the results of Java's StrictMath, under the names that cmake/fdlibm.cmake gives
 * it. The system's own functions are more accurate, and so differ in the last bit. */
#pragma once

double fdlibm_acos(double x);
double fdlibm_asin(double x);
double fdlibm_atan(double x);
double fdlibm_atan2(double y, double x);
double fdlibm_cbrt(double x);
double fdlibm_cosh(double x);
double fdlibm_exp(double x);
double fdlibm_expm1(double x);
double fdlibm_hypot(double x, double y);
double fdlibm_log(double x);
double fdlibm_log10(double x);
double fdlibm_log1p(double x);
double fdlibm_pow(double x, double y);
double fdlibm_sinh(double x);
double fdlibm_tanh(double x);
