max_score: 40
require_pass: secret/1-short
