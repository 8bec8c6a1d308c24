problem_format_version: 2025-09
name: Twin Primes
uuid: 46f7e6dc-9493-4566-bbb5-1459ae740452
credits: The Assize contributors
license: cc0
limits:
  time_limit: 8
  memory: 256
  output: 8
