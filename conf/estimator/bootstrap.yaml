# Rows drawn with replacement. Try: bestk estimator=bootstrap estimator.variant=point632plus
_target_: runner.study.resampling.bootstrap.Bootstrap
resamples: auto  # 100 up to 500 rows, falling to 20 from 2,500
variant: out_of_bag  # out_of_bag, point632, point632plus or whole_sample (optimistic)
