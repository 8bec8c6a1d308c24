-- The inputs that failed earlier tries at a problem, which the next try meets again. The newest has the highest id.
CREATE TABLE failed_inputs (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    problem        TEXT NOT NULL,
    problem_digest TEXT NOT NULL,
    input          BLOB NOT NULL
) STRICT;

CREATE INDEX failed_inputs_by_problem ON failed_inputs (problem, id);

-- A verdict file holds its failing input whole unless that ends in an ellipsis.
INSERT INTO failed_inputs (problem, problem_digest, input)
SELECT problem, document ->> '$.problem_digest', CAST(document ->> '$.failure.input' AS BLOB)
FROM judgements
WHERE verdict <> 'JE'
  AND document ->> '$.failure.input' NOT LIKE '%…'
  AND (document ->> '$.failure.case' LIKE 'drawn/%' OR document ->> '$.failure.case' LIKE 'exhaustive/%')
ORDER BY id;
