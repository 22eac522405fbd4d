/** JDBC's database metadata: constants, and the service's answers about the schema. */
@NullMarked
package io.quorate.jdbc.metadata;

import org.jspecify.annotations.NullMarked;
