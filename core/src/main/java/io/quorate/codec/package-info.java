/**
 * Turns values into bytes and back, for a service's commands, results and snapshots. Quorate's own messages and files,
 * and the bundled services, use the same classes.
 *
 * <p>A {@link io.quorate.codec.ByteWriter} writes fields one after another, and a {@link io.quorate.codec.ByteReader} reads them
 * in the same order. The bytes hold no names or types, so start a format with a version if it may ever change.
 *
 * <pre>{@code
 * record Deposit(String account, long cents) implements Encodable {
 *     public void encode(ByteWriter out) {
 *         out.putString(account).putLong(cents);
 *     }
 *
 *     static Deposit decode(ByteReader in) throws MalformedException {
 *         return new Deposit(in.getString(64), in.getLong(1, 1_000_000));
 *     }
 * }
 *
 * // In the client:
 * client.invoke(new Deposit("ada", 500).toBytes());
 *
 * // In the service:
 * try {
 *     Deposit deposit = ByteReader.whole(command.payload(), Deposit::decode);
 * } catch (MalformedException e) {
 *     throw new ServiceException("This is not a deposit: " + e.getMessage());
 * }
 * }</pre>
 *
 * <p>Numbers have a fixed width and are big-endian. A byte array, a string or a list follows its length, which takes
 * four bytes. Strings are UTF-8. This layout does not depend on the machine or the JVM, so replicas that write equal
 * values get equal bytes, which they need in order to compare replies and snapshots.
 *
 * <p>Reading is safe on bytes that an attacker chose: a length is compared with its limit, and with the bytes that are
 * really there, before anything is allocated for it. A decoder that calls itself must limit its own depth, or deeply
 * nested bytes will overflow the stack. {@link io.quorate.codec.RecordStreams} writes and reads a snapshot one value at
 * a time.
 *
 * <p>This package depends only on the JDK.
 */
@NullMarked
package io.quorate.codec;

import org.jspecify.annotations.NullMarked;
