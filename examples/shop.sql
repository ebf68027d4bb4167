-- What `make demo` has H2 run: a shop loads its orders, reports on them, and archives the old ones.
-- The heap grows with the load, peaks during the reports, and shrinks with the archiving.

CREATE TABLE customers (id INT PRIMARY KEY, name VARCHAR(40), region VARCHAR(12));
CREATE TABLE products (id INT PRIMARY KEY, title VARCHAR(40), price DECIMAL(8, 2));
CREATE TABLE orders (
  id INT PRIMARY KEY,
  customer INT REFERENCES customers,
  product INT REFERENCES products,
  quantity INT,
  placed DATE
);

INSERT INTO customers SELECT x, 'Customer ' || x, 'Region ' || MOD(x, 12) FROM SYSTEM_RANGE(1, 3000);
INSERT INTO products SELECT x, 'Product ' || x, 0.99 + MOD(x * 37, 200) FROM SYSTEM_RANGE(1, 400);
INSERT INTO orders
  SELECT x, 1 + MOD(x * 7919, 3000), 1 + MOD(x * 613, 400), 1 + MOD(x, 5),
         DATEADD(DAY, MOD(x * 31, 730), DATE '2022-01-01')
  FROM SYSTEM_RANGE(1, 12000);

CREATE VIEW sales AS
  SELECT o.id, o.placed, c.name, c.region, p.title, o.quantity * p.price AS amount
  FROM orders o JOIN customers c ON c.id = o.customer JOIN products p ON p.id = o.product;

SELECT region, title, SUM(amount) AS revenue FROM sales GROUP BY region, title ORDER BY revenue DESC LIMIT 10;
SELECT name, placed, SUM(amount) OVER (PARTITION BY name ORDER BY placed, id) AS spent
  FROM sales ORDER BY spent DESC LIMIT 10;

CREATE TABLE archive AS
  SELECT DATE_TRUNC(MONTH, placed) AS period, region, COUNT(*) AS orders, SUM(amount) AS revenue
  FROM sales WHERE placed < DATE '2023-07-01' GROUP BY period, region;
DELETE FROM orders WHERE placed < DATE '2023-07-01';

SELECT region, SUM(amount) FROM sales GROUP BY region;
