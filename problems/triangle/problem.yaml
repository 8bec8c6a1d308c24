problem_format_version: 2025-09
name: Triangle Classifier
uuid: 2becca25-d9b4-4d60-98f7-34bab9cb31ce
credits: The Assize contributors
license: cc0
limits:
  time_limit: 2
  memory: 256
