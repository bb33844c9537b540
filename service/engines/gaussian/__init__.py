"""Linear models with normal errors, under the priors of Rouder, Morey, Speckman and Province (2012).

Each term's coefficients are N(0, g·r²·σ²), where r is a prior scale and g is inverse gamma (½, ½). The coefficients
and σ² integrate out in closed form, which leaves an integral over the g's. Start reading at `engine.py`.
A "variance" here is g·r², in units of σ². A "cost" is in the units of `numerics.budget`.
"""
