/** The dialect that Hibernate finds on the class path. Nothing else in the driver depends on this package or on Hibernate. */
@NullMarked
package io.quorate.jdbc.hibernate;

import org.jspecify.annotations.NullMarked;
