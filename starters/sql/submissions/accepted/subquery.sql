SELECT name, (SELECT count(*) FROM books WHERE author = id) FROM authors ORDER BY 2 DESC, 1;
