/**
 * The values that all replicas must agree on although a statement first runs on one: sequence values, the time and
 * random numbers.
 *
 * <p>A master that needs them makes a {@code ReservationRequest}, the driver has it ordered, and the replicas answer
 * with a {@code ReservationGrant}, which {@code OpenReservations} remembers until the commit. Start with those three.
 * This package may depend on {@code engine}, {@code schema}, {@code syntax} and the JDBC protocol.
 */
@NullMarked
package io.quorate.sql.reservation;

import org.jspecify.annotations.NullMarked;
