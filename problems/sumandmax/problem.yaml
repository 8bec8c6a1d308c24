problem_format_version: 2025-09
name: Sum and Maximum, on Four Ranks
uuid: 9d911992-0432-4f62-980d-4a92b4db5903
credits: The Assize contributors
license: cc0
languages: [c, cpp]
limits:
  time_limit: 2
  memory: 256
