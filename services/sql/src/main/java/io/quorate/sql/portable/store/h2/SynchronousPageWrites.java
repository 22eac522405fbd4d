package io.quorate.sql.portable.store.h2;

import io.quorate.sql.h2.internals.H2Reflection;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.util.concurrent.ThreadPoolExecutor;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.FileStore;
import org.h2.util.Utils;

/**
 * Works around a race in H2's file store. H2 encodes changed pages on one thread, drops them from the heap, and writes
 * them to its file on a second thread. Until then it reads them from the encoded bytes, except that it looks in the
 * file for the length of a page of 2 MiB or more. A long row that is read soon after it was written could therefore
 * fail as if the file were damaged.
 */
public final class SynchronousPageWrites {
    private static final Field WRITER = H2Reflection.field(FileStore.class, "bufferSaveExecutor");

    private SynchronousPageWrites() {}

    /** Ends the second thread. The first then writes the pages itself, before it drops them. */
    public static void writeBeforeDroppingPages(Connection first) {
        SessionLocal session = (SessionLocal) ((JdbcConnection) first).getSession();
        FileStore<?> file = session.getDatabase().getStore().getMvStore().getFileStore();
        if (file != null) {
            Utils.shutdownExecutor((ThreadPoolExecutor) H2Reflection.get(WRITER, file));
        }
    }
}
