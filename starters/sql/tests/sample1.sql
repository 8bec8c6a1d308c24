INSERT INTO authors VALUES (1, 'Austen'), (2, 'Woolf');
INSERT INTO books VALUES ('Emma', 1), ('Orlando', 2), ('The Waves', 2);
