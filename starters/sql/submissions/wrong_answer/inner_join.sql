SELECT name, count(title) AS books
FROM authors JOIN books ON author = id
GROUP BY id
ORDER BY books DESC, name;
