problem_format_version: 2025-09
type: interactive
name: Higher or Lower
uuid: 14798278-b910-4ad1-b19f-7d927cfb6c9c
credits: The Assize contributors
license: cc0
limits:
  time_limit: 2
  memory: 256
