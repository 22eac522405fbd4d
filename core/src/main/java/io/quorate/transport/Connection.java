package io.quorate.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.quorate.chain.Limits;
import io.quorate.codec.MalformedException;
import io.quorate.message.Frames;
import io.quorate.message.Message;
import io.quorate.settings.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An authenticated connection. Whatever goes wrong on it closes it, and harms nothing else. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends in channelInactive.
final class Connection extends ChannelInboundHandlerAdapter implements FrameReader.Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final int SILENT_BEATS = 5;

    /** Votes and other small frames have room of their own, which large ones cannot fill. */
    private static final int SMALL_BYTES = 4096;

    private static final long SMALL_RESERVE_BYTES = 8L * Limits.MIB;

    /** What a queued frame costs beyond its bytes. */
    private static final int OVERHEAD_BYTES = 256;

    private static final int HAND_OFF_BYTES = 256 * 1024;

    private final Channel channel;
    private final Loop loop;
    private final Loop home;
    private final Terms terms;
    private final Endpoint endpoint;
    private final String name;
    private final Allowance queued;
    private final FrameReader reader;
    private final AtomicLong handedOff = new AtomicLong();
    private final Runnable flush = this::flush;
    private @Nullable Future<?> beats;
    private @Nullable ScheduledFuture<?> resumption;
    private boolean flushing;
    private boolean wrote;
    private boolean failed;
    private int silentBeats;

    /** The channel is served by {@code loop}, which may be {@code home}; {@code name} says who is at the other end. */
    Connection(Channel channel, Loop loop, Loop home, Terms terms, Endpoint endpoint, String name) {
        this.channel = channel;
        this.loop = loop;
        this.home = home;
        this.terms = terms;
        this.endpoint = endpoint;
        this.name = name;
        this.queued = new Allowance(terms.leaving());
        this.reader = new FrameReader(channel.alloc(), new Allowance(terms.arriving()));
    }

    /** Queues a frame from any thread, or drops it if too much is queued. Either way the frame is released. */
    void send(ByteBuf frame) {
        int size = frame.readableBytes();
        long most = terms.frameBytes() + Terms.BURST_BYTES + (size <= SMALL_BYTES ? SMALL_RESERVE_BYTES : 0);
        int cost = size + OVERHEAD_BYTES;
        if (!queued.take(cost, most)) {
            frame.release();
        } else if (loop.isCurrent()) {
            write(frame, cost);
        } else if (!loop.offer(() -> write(frame, cost))) {
            frame.release();
        }
    }

    /** Reads nothing for this long, from any thread. What has been read already is still delivered. */
    void pause(long millis) {
        channel.config().setAutoRead(false);
        loop.execute(() -> {
            if (resumption != null && resumption.getDelay(TimeUnit.MILLISECONDS) >= millis) {
                readIfAllowed();
                return;
            }
            if (resumption != null) {
                resumption.cancel(false);
            }
            resumption = loop.events()
                    .schedule(
                            () -> {
                                resumption = null;
                                readIfAllowed();
                            },
                            millis,
                            TimeUnit.MILLISECONDS);
            readIfAllowed();
        });
    }

    private void readIfAllowed() {
        channel.config().setAutoRead(resumption == null && handedOff.get() <= HAND_OFF_BYTES);
    }

    /** Writes what is queued, for a short while at most, and closes. */
    ChannelFuture close() {
        return channel.flush().close();
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        beats = loop.events()
                .scheduleWithFixedDelay(this::onBeat, terms.beatMillis(), terms.beatMillis(), TimeUnit.MILLISECONDS);
        report(() -> endpoint.onOpen(this));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
        ByteBuf in = (ByteBuf) bytes;
        silentBeats = 0;
        try {
            if (!failed) {
                reader.read(in, this);
            }
        } finally {
            in.release();
        }
    }

    @Override
    public int frameLimit() {
        return terms.frameBytes();
    }

    @Override
    public void onFrame(ByteBuffer frame) throws MalformedException {
        if (!frame.hasRemaining()) {
            return;
        }
        int cost = frame.remaining() + OVERHEAD_BYTES;
        Message message = Frames.decode(frame);
        if (loop == home) {
            endpoint.onMessage(this, message);
            return;
        }
        endpoint.prepare(message);
        if (handedOff.addAndGet(cost) > HAND_OFF_BYTES) {
            channel.config().setAutoRead(false);
        }
        home.execute(() -> {
            endpoint.onMessage(this, message);
            long left = handedOff.addAndGet(-cost);
            if (left <= HAND_OFF_BYTES && left + cost > HAND_OFF_BYTES) {
                loop.execute(this::readIfAllowed);
            }
        });
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof SslCloseCompletionEvent) {
            abort();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (failed) {
            return;
        }
        if (cause instanceof IOException) {
            LOG.debug("Lost the connection with {}: {}", name, cause.toString());
        } else {
            LOG.warn("Dropped the connection with {}: {}", name, Text.printable(cause.toString()));
        }
        if (cause instanceof MalformedException) {
            endpoint.onMalformed();
        }
        abort();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        failed = true;
        reader.release();
        if (beats != null) {
            beats.cancel(false);
        }
        report(() -> endpoint.onClosed(this));
    }

    private void report(Runnable event) {
        if (loop == home) {
            event.run();
        } else {
            home.execute(event);
        }
    }

    private void write(ByteBuf frame, int cost) {
        wrote = true;
        channel.write(frame).addListener(done -> {
            queued.giveBack(cost);
            if (!done.isSuccess()) {
                abort();
            }
        });
        if (!flushing) {
            // Behind whatever else is queued on the loop, so that a burst shares one flush.
            flushing = true;
            loop.execute(flush);
        }
    }

    private void flush() {
        flushing = false;
        channel.flush();
    }

    /** Counts beats and not time, so that a pause of this process is not blamed on the other end. */
    private void onBeat() {
        if (channel.config().isAutoRead() && ++silentBeats > SILENT_BEATS) {
            LOG.info("Dropped the connection with {}: silent for {} ms", name, SILENT_BEATS * terms.beatMillis());
            abort();
        } else if (!wrote) {
            send(FrameWriter.frame(sink -> {}));
        }
        wrote = false;
    }

    /** Closes the socket itself, without TLS's farewell, which a dead peer would never take. */
    private void abort() {
        failed = true;
        ChannelHandlerContext tls = channel.pipeline().context(SslHandler.class);
        if (tls != null) {
            tls.close();
        }
    }
}
