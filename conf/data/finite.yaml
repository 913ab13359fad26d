# Your own finite distribution. Start a YAML file with `defaults: [finite, _self_]`, then give its target and cases
_target_: runner.populations.written.Written
name: finite
rows: 200  # each seed draws new ones
target: class
task: classification  # or regression
nominal: []  # columns whose numbers are codes, not amounts
cases: ???  # each like {probability: 0.4, class: a, colour: {red: 0.8, blue: 0.2}, size: 3}
