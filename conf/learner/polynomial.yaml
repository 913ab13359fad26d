# A least-squares polynomial of degree k, for numbers or classes. Try: bestk data=diabetes learner=polynomial selection=one_se
_target_: learners.polynomial.learner.Polynomial
max_products: 300  # products of different columns are included up to the degree at which they number this many
