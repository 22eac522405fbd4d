/**
 * The SQL service that replicas run, and its administration. Applications reach it through the JDBC driver.
 *
 * <p>Start with {@link io.quorate.sql.SqlService}. It passes ordered requests to {@code OrderedRequestHandler},
 * unordered queries to {@code UnorderedQueryHandler}, and direct calls to the packages {@code execution} and
 * {@code snapshot}. This package may depend on all its subpackages, and none of them may depend on it.
 */
@NullMarked
package io.quorate.sql;

import org.jspecify.annotations.NullMarked;
