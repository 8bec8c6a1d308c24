problem_format_version: 2025-09
type: scoring
name: Inversions
uuid: aa0ea988-ba90-4739-b572-40456f750206
credits: The Assize contributors
license: cc0
limits:
  time_limit: 1
  memory: 256
