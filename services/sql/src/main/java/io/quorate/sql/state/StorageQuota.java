package io.quorate.sql.state;

import io.quorate.RefusedException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import io.quorate.jdbc.protocol.SqlEncoding;
import io.quorate.sql.engine.SqlEngine;
import io.quorate.sql.portable.store.PortableEngine;

/**
 * The administrator's limit on the bytes of stored rows, and the administrator's command that reads or sets it. The
 * same command declares whether any replica keeps its rows in the heap. The engine enforces the limit.
 */
public final class StorageQuota {
    private static final long DEFAULT_BYTES = 1L << 30;
    private static final long UNCHANGED = -1;

    /** The command's version and code. The codes 0 to 2 belong to {@link RightsTable}. */
    private static final byte[] HEAD = {1, 3};

    /** Sent in place of a quota, this value and the next declare where the replicas keep their rows. */
    private static final long ROWS_IN_HEAP = -2;

    private static final long ROWS_OUTSIDE_HEAP = -3;

    private final SqlEngine engine;
    private long bytes;

    StorageQuota(SqlEngine engine) {
        this.engine = engine;
        set(DEFAULT_BYTES);
    }

    public static byte[] setCommand(long bytes) {
        return SqlEncoding.newWriter()
                .putByte(HEAD[0])
                .putByte(HEAD[1])
                .putLong(bytes)
                .toBytes();
    }

    public static byte[] usageCommand() {
        return setCommand(UNCHANGED);
    }

    public static byte[] rowsInHeapCommand(boolean inHeap) {
        return setCommand(inHeap ? ROWS_IN_HEAP : ROWS_OUTSIDE_HEAP);
    }

    static boolean isQuotaCommand(byte[] command) {
        return command.length > 1 && command[0] == HEAD[0] && command[1] == HEAD[1];
    }

    /** Runs the administrator's command, and answers with the quota and the bytes that are stored. */
    byte[] administer(byte[] command) {
        return SqlEncoding.decode(command, "a quota", this::administer);
    }

    private byte[] administer(ByteReader in) throws MalformedException {
        in.skip(HEAD.length);
        long wanted = in.getLong();
        in.requireEnd();
        if (wanted == ROWS_IN_HEAP || wanted == ROWS_OUTSIDE_HEAP) {
            setRowsInHeap(wanted == ROWS_IN_HEAP);
        } else if (wanted != UNCHANGED) {
            set(checked(wanted));
        }
        return SqlEncoding.newWriter()
                .putLong(bytes)
                .putLong(engine.storedBytes())
                .toBytes();
    }

    void setRowsInHeap(boolean inHeap) {
        if (!inHeap && !engine.dialect().equals(PortableEngine.DIALECT)) {
            throw new RefusedException("In the dialect " + engine.dialect() + " the rows are always in the heap.");
        }
        engine.memory().setRowsInHeap(inHeap);
    }

    void read(ByteReader in) throws MalformedException {
        set(checked(in.getLong()));
    }

    void write(ByteWriter out) {
        out.putLong(bytes);
    }

    private void set(long quota) {
        bytes = quota;
        engine.setQuota(quota);
    }

    private static long checked(long quota) throws MalformedException {
        if (quota < 0) {
            throw new MalformedException("a quota is negative");
        }
        return quota;
    }
}
