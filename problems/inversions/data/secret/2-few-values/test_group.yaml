max_score: 30
input_validator_args: [m=10]
