# What each solution must score.
partially_accepted/loop.py:
  score: 40
