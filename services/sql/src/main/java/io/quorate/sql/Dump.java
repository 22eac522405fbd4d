package io.quorate.sql;

import io.quorate.RefusedException;
import io.quorate.jdbc.protocol.Decoder;
import io.quorate.jdbc.protocol.Encoder;
import io.quorate.jdbc.protocol.MalformedException;
import io.quorate.sql.engine.Context;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.SqlError;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state as a stream that belongs to no engine: a mark and a version, then blocks, each with its length. The first
 * holds the dialect's name, the schema's script, the counters, the reservations, rights and quota. Each table follows, by name, as blocks of
 * whole rows in key order and then an empty block.
 */
final class Dump {
    private static final int MARK = 0x5153514C; // QSQL
    private static final int VERSION = 1;

    /** The same bytes follow. The version itself says that the administrator has declared the rows to be outside the heap. */
    private static final int VERSION_WITH_EXTERNAL_ROWS = 2;

    /** A block ends with the row that brings it to this size. */
    private static final int BLOCK_BYTES = 64 << 10;

    private final DataOutputStream out;
    private Encoder block = new Encoder();

    private Dump(OutputStream out) {
        this.out = new DataOutputStream(out);
    }

    static void write(Database database, OutputStream stream) throws IOException {
        Dump dump = new Dump(stream);
        dump.out.writeInt(MARK);
        dump.out.writeInt(database.engine.memory().rowsInHeap() ? VERSION : VERSION_WITH_EXTERNAL_ROWS);
        dump.block.writeString(database.engine.dialect());
        dump.block.writeList(database.schema.script(), (definition, to) -> to.writeString(definition));
        database.counters.write(dump.block);
        database.reservations.write(dump.block);
        database.rights.write(dump.block);
        database.quota.write(dump.block);
        try {
            dump.endBlock();
            for (Table table : database.schema.tables().values()) {
                database.engine.scan(table, dump::add);
                if (dump.block.size() > 0) {
                    dump.endBlock();
                }
                dump.endBlock();
            }
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Fills an empty database, and reads no further than the dump's last byte. */
    static void read(InputStream stream, Database database) throws IOException {
        DataInputStream in = new DataInputStream(stream);
        try {
            if (in.readInt() != MARK) {
                throw new IOException("This is not a dump of the SQL service.");
            }
            int version = in.readInt();
            if (version != VERSION && version != VERSION_WITH_EXTERNAL_ROWS) {
                throw new IOException("The dump has format version " + version + ", and this service reads " + VERSION
                        + " and " + VERSION_WITH_EXTERNAL_ROWS + ".");
            }
            Decoder head = readBlock(in);
            String dialect = head.readString();
            if (!dialect.equals(database.engine.dialect())) {
                throw new IOException("The data is in the SQL dialect '" + SqlError.excerpt(dialect) + "', not '"
                        + database.engine.dialect() + "'. Set sql.dialect to match.");
            }
            database.setSchema(Schema.of(head.readList(Integer.MAX_VALUE, Decoder::readString)));
            database.counters = Counters.read(head, database.schema);
            database.reservations = Reservations.read(head);
            database.rights = Rights.read(head);
            database.quota.read(head);
            head.requireEnd();
            database.quota.setRowsInHeap(version == VERSION);
            database.recount();
            for (Table table : database.schema.tables().values()) {
                readTable(in, table, database);
            }
            database.schema.tables().values().forEach(table -> database.engine.link(table, false));
        } catch (EOFException e) {
            throw new IOException("The SQL dump is damaged: it is cut short.", e);
        } catch (MalformedException | SqlError | RefusedException e) {
            throw new IOException("The SQL dump is damaged. " + e.getMessage(), e);
        }
    }

    private static void readTable(DataInputStream in, Table table, Database database) throws IOException {
        database.engine.create(table, database.schema, Context.unbounded());
        List<String> columns = table.storedColumns();
        for (Decoder block = readBlock(in); !block.isAtEnd(); block = readBlock(in)) {
            List<@Nullable Object[]> rows = new ArrayList<>();
            while (!block.isAtEnd()) {
                @Nullable Object[] row = new Object[columns.size()];
                for (int i = 0; i < row.length; i++) {
                    row[i] = block.readValue();
                }
                rows.add(row);
            }
            database.engine.load(table, columns, rows, Context.unbounded());
        }
    }

    private static Decoder readBlock(DataInputStream in) throws IOException {
        int length = in.readInt();
        // This allocates only as the bytes arrive, so a false length costs its sender as much as us.
        byte[] bytes = in.readNBytes(Math.max(0, length));
        if (bytes.length != length) {
            throw new EOFException();
        }
        return new Decoder(bytes, "a block of a dump");
    }

    private void add(@Nullable Object[] row) {
        for (Object value : row) {
            block.writeValue(value);
        }
        if (block.size() >= BLOCK_BYTES) {
            endBlock();
        }
    }

    private void endBlock() {
        try {
            out.writeInt(block.size());
            out.write(block.toBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        block = new Encoder();
    }
}
