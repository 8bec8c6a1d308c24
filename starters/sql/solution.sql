SELECT name, count(title) AS books
FROM authors LEFT JOIN books ON author = id
GROUP BY id
ORDER BY books DESC, name;
