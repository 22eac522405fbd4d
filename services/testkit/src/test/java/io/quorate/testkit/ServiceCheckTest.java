package io.quorate.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.ServiceException;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceCheckTest {
    enum Bug {
        NONE,
        READS_THE_CLOCK,
        SNAPSHOT_IN_HASH_ORDER,
        QUERY_READS_THE_CLOCK,
        QUERY_INSERTS,
        SNAPSHOT_OMITS_A_FIELD,
        RESTORE_READS_TOO_MUCH,
        RESTORE_MERGES,
        DIFFERS_ONLY_LATE
    }

    /** Adds to counters of one-byte names. */
    private static final class Counters implements Service, AutoCloseable {
        private final Bug bug;
        private final Map<Byte, Long> sums = new TreeMap<>();
        private long position;
        private boolean closed;

        Counters(Bug bug) {
            this.bug = bug;
        }

        @Override
        public byte[] execute(Command command) {
            byte name = command.payload()[0];
            if (name == 0) {
                throw new ServiceException("no such counter");
            }
            long amount = bug == Bug.READS_THE_CLOCK
                    ? System.currentTimeMillis()
                    : command.time().toEpochMilli() + command.random().nextInt(10);
            long before = position;
            position = command.position();
            // The passes without a cluster end before this.
            boolean unlucky = bug == Bug.DIFFERS_ONLY_LATE && position > 130;
            return bytes(sums.merge(name, amount, Long::sum) + before + (unlucky ? System.identityHashCode(this) : 0));
        }

        @Override
        public byte[] query(Query query) {
            byte name = query.payload()[0];
            return switch (bug) {
                case QUERY_INSERTS -> bytes(sums.computeIfAbsent(name, absent -> 0L));
                case QUERY_READS_THE_CLOCK -> bytes(System.nanoTime());
                default -> bytes(sums.getOrDefault(name, 0L));
            };
        }

        @Override
        public void snapshot(OutputStream out) throws IOException {
            DataOutputStream fields = new DataOutputStream(out);
            fields.writeLong(bug == Bug.SNAPSHOT_OMITS_A_FIELD ? 0 : position);
            fields.writeInt(sums.size());
            List<Byte> names = new ArrayList<>(sums.keySet());
            if (bug == Bug.SNAPSHOT_IN_HASH_ORDER) {
                Map<Object, Byte> boxed = new HashMap<>();
                names.forEach(name -> boxed.put(new Object(), name));
                names = List.copyOf(boxed.values());
            }
            for (byte name : names) {
                fields.writeByte(name);
                fields.writeLong(sums.get(name));
            }
        }

        @Override
        public void restore(InputStream in) throws IOException {
            DataInputStream fields = new DataInputStream(in);
            if (bug != Bug.RESTORE_MERGES) {
                sums.clear();
            }
            position = fields.readLong();
            for (int left = fields.readInt() + (bug == Bug.RESTORE_READS_TOO_MUCH ? 1 : 0); left > 0; left--) {
                sums.put(fields.readByte(), fields.readLong());
            }
        }

        @Override
        public boolean executesEarly() {
            return true;
        }

        @Override
        public void close() {
            closed = true;
        }

        private static byte[] bytes(long value) {
            return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
        }
    }

    private static ServiceCheck check(Supplier<Service> services) {
        return ServiceCheck.of(services, random -> new byte[] {(byte) random.nextInt(50)})
                .queries(random -> new byte[] {(byte) random.nextInt(50)});
    }

    @Test
    void aSoundServicePassesAndItsCopiesAreClosed() {
        List<Counters> copies = new ArrayList<>();

        check(() -> {
                    copies.add(new Counters(Bug.NONE));
                    return copies.get(copies.size() - 1);
                })
                .run();

        assertThat(copies).isNotEmpty().allMatch(copy -> copy.closed);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            READS_THE_CLOCK        | not deterministic                | the result of command
            SNAPSHOT_IN_HASH_ORDER | not deterministic                | the snapshot after command
            QUERY_READS_THE_CLOCK  | not deterministic                | the answer to
            QUERY_INSERTS          | A query changes the state        | the snapshot after command
            SNAPSHOT_OMITS_A_FIELD | does not round-trip              | the result of command
            RESTORE_READS_TOO_MUCH | does not round-trip              | threw java.io.EOFException
            RESTORE_MERGES         | does not replace the whole state | they differ in
            DIFFERS_ONLY_LATE      | In a simulated cluster           | differ in the result of the command
            """)
    void aBrokenServiceIsToldWhatIsWrongAndWhere(Bug bug, String what, String where) {
        assertThatThrownBy(check(() -> new Counters(bug))::run)
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll(what, where, "(seed ");
    }

    @Test
    void aCheckThatCouldNotFailIsRefused() {
        Service shared = new Counters(Bug.NONE);

        assertThatThrownBy(check(() -> shared)::run).hasMessageContaining("the same service twice");
        assertThatThrownBy(() -> check(() -> shared).seeds(0, 0)).hasMessageContaining("at least one seed");
    }
}
