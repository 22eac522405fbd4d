/**
 * The JDBC driver. Applications reach it by a URL, or through {@link io.quorate.jdbc.QuorateDataSource}.
 *
 * <p>This package parses the settings and opens connections. To see how statements reach the cluster, start with the
 * package {@code session}. It may depend on its subpackages, except for the adapters to Hibernate, Flyway and
 * Liquibase.
 */
@NullMarked
package io.quorate.jdbc;

import org.jspecify.annotations.NullMarked;
