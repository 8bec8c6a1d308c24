accepted:
  score: 100
time_limit_exceeded/all_pairs.py:
  score: 60
wrong_answer/narrow_count.c:
  score: 30
