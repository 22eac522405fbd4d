package io.quorate.durability.backup;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;

/** An input stream that reports the total number of bytes read after each read. Closing it leaves its source open. */
final class ProgressInputStream extends InputStream {
    private final InputStream in;
    private final LongConsumer listener;
    private long bytes;

    ProgressInputStream(InputStream in, LongConsumer listener) {
        this.in = in;
        this.listener = listener;
    }

    @Override
    public int read() throws IOException {
        int value = in.read();
        count(value < 0 ? 0 : 1);
        return value;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, length);
        count(Math.max(0, count));
        return count;
    }

    private void count(int more) {
        bytes += more;
        listener.accept(bytes);
    }
}
