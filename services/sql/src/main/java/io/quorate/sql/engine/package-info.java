/** What the service needs of a database. It depends on the syntax and the schema, and on no engine. */
package io.quorate.sql.engine;
