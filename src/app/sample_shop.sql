-- A coffee roaster's web shop, for MariaDB. The rows are generated, and dated back from today.
CREATE DATABASE roastery CHARACTER SET utf8mb4;
USE roastery;

CREATE TABLE customers (
  id INT AUTO_INCREMENT PRIMARY KEY,
  name VARCHAR(80) NOT NULL,
  email VARCHAR(120) NOT NULL UNIQUE,
  city VARCHAR(60) NOT NULL,
  country CHAR(2) NOT NULL COMMENT 'ISO 3166 code',
  joined_on DATE NOT NULL
) COMMENT 'Cafés and offices that buy from the shop';

CREATE TABLE suppliers (
  id INT AUTO_INCREMENT PRIMARY KEY,
  name VARCHAR(80) NOT NULL,
  country CHAR(2) NOT NULL
);

CREATE TABLE products (
  id INT AUTO_INCREMENT PRIMARY KEY,
  supplier_id INT NOT NULL,
  name VARCHAR(80) NOT NULL,
  roast ENUM('light', 'medium', 'dark') NOT NULL,
  price DECIMAL(8, 2) NOT NULL COMMENT 'Euros for a kilogram',
  in_stock INT NOT NULL DEFAULT 0,
  FOREIGN KEY (supplier_id) REFERENCES suppliers (id)
);

CREATE TABLE orders (
  id INT AUTO_INCREMENT PRIMARY KEY,
  customer_id INT NOT NULL,
  ordered_at DATETIME NOT NULL,
  status ENUM('paid', 'shipped', 'delivered', 'cancelled') NOT NULL,
  total DECIMAL(10, 2) NOT NULL DEFAULT 0 COMMENT 'What the customer spent, in euros',
  KEY by_time (ordered_at),
  FOREIGN KEY (customer_id) REFERENCES customers (id)
);

CREATE TABLE order_items (
  order_id INT NOT NULL,
  product_id INT NOT NULL,
  quantity SMALLINT NOT NULL,
  unit_price DECIMAL(8, 2) NOT NULL,
  PRIMARY KEY (order_id, product_id),
  FOREIGN KEY (order_id) REFERENCES orders (id),
  FOREIGN KEY (product_id) REFERENCES products (id)
);

CREATE TABLE reviews (
  id INT AUTO_INCREMENT PRIMARY KEY,
  product_id INT NOT NULL,
  customer_id INT NOT NULL,
  stars TINYINT NOT NULL COMMENT 'From 1 to 5',
  comment TEXT,
  FOREIGN KEY (product_id) REFERENCES products (id),
  FOREIGN KEY (customer_id) REFERENCES customers (id)
);

INSERT INTO customers
SELECT seq,
       CONCAT(ELT(1 + seq % 12, 'Harbour', 'Linden', 'Copper', 'Old Mill', 'North', 'Velvet', 'Station', 'Garden',
                  'Blue Door', 'Market', 'Lantern', 'Riverside'), ' ',
              ELT(1 + seq DIV 12 % 10, 'Café', 'Bakery', 'Bistro', 'Books', 'Studio', 'Hotel', 'Deli', 'Kiosk',
                  'Offices', 'Canteen')),
       CONCAT('orders', seq, '@example.com'),
       ELT(1 + seq % 7, 'Lisbon', 'Köln', 'Lyon', 'Kraków', 'Turin', 'Ghent', 'Malmö'),
       ELT(1 + seq % 7, 'PT', 'DE', 'FR', 'PL', 'IT', 'BE', 'SE'),
       CURRENT_DATE - INTERVAL 400 + CRC32(seq) % 700 DAY
FROM seq_1_to_120;

INSERT INTO suppliers (name, country)
VALUES ('Highland Growers', 'ET'), ('Valley Cooperative', 'CO'), ('Red Soil Estate', 'KE'), ('Lakeside Farms', 'GT');

INSERT INTO products
SELECT seq, 1 + seq % 4,
       CONCAT(ELT(1 + seq % 4, 'Sidama', 'Huila', 'Nyeri', 'Atitlán'), ' ',
              ELT(1 + seq DIV 4 % 6, 'Washed', 'Natural', 'Honey', 'Peaberry', 'Espresso', 'Decaf')),
       1 + seq % 3, 18.5 + CRC32(seq) % 24, CRC32(-seq) % 300
FROM seq_1_to_24;

INSERT INTO orders (id, customer_id, ordered_at, status)
SELECT seq, 1 + FLOOR(POW(CRC32(seq) / POW(2, 32), 2) * 120), NOW() - INTERVAL (4000 - seq) * 140 MINUTE,
       CASE WHEN seq % 23 = 0 THEN 'cancelled' WHEN seq > 3980 THEN 'paid' WHEN seq > 3950 THEN 'shipped'
            ELSE 'delivered' END
FROM seq_1_to_4000;

INSERT INTO order_items
SELECT o.id, p.id, 1 + CRC32(o.id * p.id) % 6, p.price
FROM orders o JOIN products p ON p.id = 1 + o.id % 24 OR CRC32(CONCAT(o.id, '/', p.id)) % 17 = 0;

UPDATE orders o SET total = (SELECT SUM(quantity * unit_price) FROM order_items WHERE order_id = o.id);

INSERT INTO reviews (product_id, customer_id, stars, comment)
SELECT 1 + CRC32(seq) % 24, 1 + seq % 120, ELT(1 + seq % 5, 5, 4, 5, 3, 2),
       ELT(1 + seq % 5, 'Bright and sweet.', NULL, 'Our guests ask for it by name.', 'Fine with milk.', 'Came late.')
FROM seq_1_to_300;

ANALYZE TABLE customers, suppliers, products, orders, order_items, reviews;
