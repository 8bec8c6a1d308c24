INSERT INTO authors VALUES (1, 'Socrates'), (2, 'Plato'), (3, 'Homer');
INSERT INTO books VALUES ('Republic', 2), ('Iliad', 3), ('Beowulf', NULL);
