package io.quorate.sql.state;

import io.quorate.RefusedException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import io.quorate.codec.RecordStreams;
import io.quorate.jdbc.protocol.SqlEncoding;
import io.quorate.jdbc.protocol.SqlProtocolException;
import io.quorate.jdbc.protocol.SqlValueFormat;
import io.quorate.sql.portable.translate.dialect.DatabaseNames;
import io.quorate.sql.reservation.OpenReservations;
import io.quorate.sql.reservation.SequenceCounters;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.syntax.SqlError;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes and reads the service's checkpoint. The format is independent of the engine, so replicas with different
 * engines write the same bytes and can restore from one another.
 *
 * <p>A dump is a magic number, a version, and then blocks, each preceded by its length. The first block holds the
 * dialect's name, the statements that create the schema, the counters, the reservations, the rights, the quota and,
 * from version 2 on, whether the rows are in the heap. The tables follow in the order of their names. Each is a series
 * of blocks of whole rows in key order, ended by an empty block.
 *
 * <p>The magic number is {@code QSQL}. The version and the lengths have 4 bytes each, and texts, lists and values are
 * encoded as in the driver's messages. Counters are sorted by name, each with its value and whether it is drawn. A
 * reservation is a caller, a digest and a time. A table without a primary key is sorted by all its columns, and a block
 * ends with the row that brings it to 64 KiB. Equal databases give equal bytes, whatever their history.
 *
 * <p>Rows include their generated columns only in the portable dialect, where the values that release 1.0.0 computed by
 * other rules must stay as they are. Version 1 has them in neither dialect. A cluster of 1.0.0 writes version 1 until a
 * later release has ordered a command for the service.
 */
public final class DatabaseDump {
    private static final int MARK = 0x5153514C; // QSQL

    /** The format of release 1.0.0, which left computed columns out in every dialect. */
    private static final int FIRST_VERSION = 1;

    private static final int VERSION = 2;
    private static final String BLOCK = "a block of a dump";

    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(5);
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseDump.class);

    /** A block ends with the row that brings it to this size. */
    private static final int BLOCK_BYTES = 64 << 10;

    private final DataOutputStream out;
    private final ByteWriter block = SqlEncoding.newWriter();

    private DatabaseDump(OutputStream out) {
        this.out = new DataOutputStream(out);
    }

    public static void write(DatabaseState database, OutputStream stream) throws IOException {
        DatabaseDump dump = new DatabaseDump(stream);
        dump.out.writeInt(MARK);
        dump.out.writeInt(database.currentRules ? VERSION : FIRST_VERSION);
        dump.block.putString(database.engine.dialect());
        dump.block.putList(database.schema.script(), (definition, to) -> to.putString(definition));
        database.counters.write(dump.block);
        database.reservations.write(dump.block);
        database.rights.write(dump.block);
        database.quota.write(dump.block);
        if (database.currentRules) {
            dump.block.putBoolean(database.engine.memory().rowsInHeap());
        }
        try {
            dump.endBlock();
            for (TableDefinition table : database.schema.tables().values()) {
                database.engine.scan(table, columns(table, database), dump::add);
                if (dump.block.written() > 0) {
                    dump.endBlock();
                }
                dump.endBlock();
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Fills an empty database, and reads no further than the dump's last byte. */
    public static void read(InputStream stream, DatabaseState database) throws IOException {
        DataInputStream in = new DataInputStream(stream);
        try {
            if (in.readInt() != MARK) {
                throw new IOException("This is not a dump of the SQL service.");
            }
            int version = in.readInt();
            if (version != FIRST_VERSION && version != VERSION) {
                throw new IOException("The dump has format version " + version + ", and this service reads "
                        + FIRST_VERSION + " and " + VERSION + ".");
            }
            ByteReader head = readBlock(in);
            String dialect = head.getString();
            if (!dialect.equals(database.engine.dialect())) {
                throw new IOException("The data is in the SQL dialect '" + SqlError.excerpt(dialect) + "', not '"
                        + database.engine.dialect() + "'. Set sql.dialect to match.");
            }
            database.setSchema(DatabaseSchema.of(head.getList(Integer.MAX_VALUE, ByteReader::getString)));
            database.counters = SequenceCounters.read(head, database.schema);
            database.reservations = OpenReservations.read(head);
            database.rights = RightsTable.read(head);
            database.quota.read(head);
            database.currentRules = version == VERSION;
            database.quota.setRowsInHeap(!database.currentRules || head.getBoolean());
            head.requireEnd();
            database.recount();
            for (TableDefinition table : database.schema.tables().values()) {
                List<String> columns = columns(table, database);
                database.engine.restore(table, database.schema, columns, new Blocks(in, table.name(), columns.size()));
            }
            database.engine.dropLeftovers();
            database.schema.tables().values().forEach(table -> database.engine.link(table, false));
        } catch (EOFException e) {
            throw cutShort(e);
        } catch (UncheckedIOException e) {
            throw e.getCause() instanceof EOFException end ? cutShort(end) : e.getCause();
        } catch (MalformedException e) {
            throw damaged(new SqlProtocolException(BLOCK, e));
        } catch (SqlProtocolException | SqlError | RefusedException e) {
            throw damaged(e);
        }
    }

    private static IOException damaged(RuntimeException cause) {
        return new IOException("The SQL dump is damaged. " + cause.getMessage(), cause);
    }

    private static IOException cutShort(EOFException cause) {
        return new IOException("The SQL dump is damaged: it is cut short.", cause);
    }

    /**
     * Returns the columns that a dump holds for a table. Release 1.0.0 got some computed columns wrong, and a restore
     * must not change a value that an engine has stored. So stored computed columns are dumped, not computed again,
     * once the current rules are in force.
     */
    private static List<String> columns(TableDefinition table, DatabaseState database) {
        return database.currentRules && database.engine.storesComputedColumns()
                ? table.columns()
                : table.storedColumns();
    }

    /** Supplies a table's rows one block at a time, and logs the progress of a long restore. */
    private static final class Blocks implements Supplier<List<@Nullable Object[]>> {
        private final DataInputStream in;
        private final String table;
        private final int width;
        private long given;
        private long toldNanos = System.nanoTime();

        Blocks(DataInputStream in, String table, int width) {
            this.in = in;
            this.table = table;
            this.width = width;
        }

        @Override
        public List<@Nullable Object[]> get() {
            if (System.nanoTime() - toldNanos >= PROGRESS_INTERVAL.toNanos()) {
                toldNanos = System.nanoTime();
                LOG.info("Restoring the SQL table {}: {} rows so far", DatabaseNames.of(table), given);
            }
            List<@Nullable Object[]> rows = new ArrayList<>();
            try {
                for (ByteReader block = readBlock(in); block.remaining() > 0; given++) {
                    @Nullable Object[] row = new Object[width];
                    for (int i = 0; i < row.length; i++) {
                        row[i] = SqlValueFormat.read(block);
                    }
                    rows.add(row);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } catch (MalformedException e) {
                throw new SqlProtocolException(BLOCK, e);
            }
            return rows;
        }
    }

    private static ByteReader readBlock(DataInputStream in) throws IOException {
        int length = in.readInt();
        // readNBytes allocates only as bytes arrive, so a false length cannot make it allocate more than was sent.
        byte[] bytes = in.readNBytes(Math.max(0, length));
        if (bytes.length != length) {
            throw new EOFException();
        }
        return SqlEncoding.newReader(bytes);
    }

    private void add(@Nullable Object[] row) {
        for (Object value : row) {
            SqlValueFormat.write(block, value);
        }
        if (block.written() >= BLOCK_BYTES) {
            endBlock();
        }
    }

    private void endBlock() {
        try {
            RecordStreams.drain(out, block);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
