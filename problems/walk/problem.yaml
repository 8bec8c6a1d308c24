problem_format_version: 2025-09
name: A Walk in the Park
uuid: 4b75d5d5-46f4-4087-8608-bca7c876149a
credits: The Assize contributors
license: cc0
limits:
  time_limit: 2
  memory: 256
