problem_format_version: 2025-09
type: interactive
name: STARTER_NAME
uuid: STARTER_UUID
limits:
  time_limit: 1
  memory: 256
