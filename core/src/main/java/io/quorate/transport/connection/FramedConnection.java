package io.quorate.transport.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.flowcontrol.ConnectionBufferAccount;
import io.quorate.message.Message;
import io.quorate.message.MessageCodec;
import io.quorate.text.UntrustedText;
import io.quorate.transport.socket.IoLoop;
import io.quorate.transport.socket.Sockets;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An established, authenticated connection that carries messages in length-prefixed frames. Any failure or malformed
 * frame closes this connection and affects no other.
 *
 * <p>Messages are always delivered on the home loop. If another loop serves the socket, it decodes them and stops
 * reading while the home loop is too far behind. Buffered bytes are charged to the other end's account, so that one
 * party cannot exhaust the memory. An idle connection sends empty frames as heartbeats, and one that stays silent for
 * five heartbeats is closed.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public // A failed write or close ends in channelInactive.
final class FramedConnection extends ChannelInboundHandlerAdapter implements FrameReader.Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(FramedConnection.class);
    private static final int SILENT_BEATS = 5;

    /** What a message that waits for the home loop costs beyond its bytes. */
    private static final int OVERHEAD_BYTES = 256;

    private static final int HAND_OFF_BYTES = 256 * 1024;

    private final Channel channel;
    private final IoLoop loop;
    private final IoLoop home;
    private final ConnectionRules rules;
    private final ConnectionListener endpoint;
    private final String name;
    private final ConnectionReservation reservation;
    private final ConnectionBufferAccount buffers;
    private final FrameReader reader;
    private final AtomicLong handedOff = new AtomicLong();
    private final Runnable flush = this::flush;

    /**
     * Bytes that arrived while the other end was paused, before reading could be stopped. While there are any, a task
     * to resume is scheduled.
     */
    private final Queue<ByteBuf> held = new ArrayDeque<>(0);

    private @Nullable Future<?> beats;
    private boolean flushing;
    private boolean wrote;
    private boolean failed;
    private int silentBeats;

    /**
     * {@code loop} serves the channel, and may be {@code home} itself. {@code name} describes the other end in the log.
     */
    public FramedConnection(
            Channel channel,
            IoLoop loop,
            IoLoop home,
            ConnectionRules rules,
            ConnectionReservation reservation,
            ConnectionListener endpoint,
            String name) {
        this.channel = channel;
        this.loop = loop;
        this.home = home;
        this.rules = rules;
        this.endpoint = endpoint;
        this.name = name;
        this.reservation = reservation;
        this.buffers = reservation.buffers();
        this.reader = new FrameReader(channel.alloc(), buffers);
        channel.closeFuture().addListener(closed -> reservation.buffers().close());
    }

    /** Encodes and queues a frame, or drops it unencoded if the queue is full. Any thread may call this. */
    public void send(Encodable content) {
        int length = content.encodedBytes();
        if (reserve(length)) {
            sendReserved(FrameWriter.frame(content, length));
        }
    }

    /**
     * Reserves queue space for a frame with content of this length. If it returns true, the frame must be passed to
     * {@link #sendReserved}.
     */
    public boolean reserve(int length) {
        return buffers.trySend(length);
    }

    /** Queues a frame from any thread, and releases it. */
    public void sendReserved(ByteBuf frame) {
        if (loop.isCurrent()) {
            write(frame);
        } else if (!loop.offer(() -> write(frame))) {
            frame.release();
        }
    }

    /** Delivers no messages from any connection of the other end's identity for this long. Any thread may call this. */
    public void pauseParty(long millis) {
        buffers.party().pause(IoLoop.nowMillis(), millis);
    }

    @Override
    public boolean isPaused() {
        return buffers.party().pausedMillis(IoLoop.nowMillis()) > 0;
    }

    /**
     * Keeps bytes until the pause ends. Turning reading off is not enough, because Netty reads all that is left once
     * the other end has closed.
     */
    private void hold(ByteBuf in) throws IOException {
        requireRoom(in.readableBytes());
        held.add(Unpooled.wrappedBuffer(ByteBufUtil.getBytes(in)));
        if (held.size() == 1) {
            readIfAllowed();
            resumeAfterPause();
        }
    }

    private void resumeAfterPause() {
        loop.after(TimeUnit.MILLISECONDS.toNanos(buffers.party().pausedMillis(IoLoop.nowMillis())), this::resume);
    }

    private void resume() {
        try {
            for (ByteBuf first = held.peek(); first != null && !failed; first = held.peek()) {
                reader.read(first, this);
                if (first.isReadable()) {
                    resumeAfterPause();
                    return;
                }
                held.poll();
                buffers.onReceived(first.capacity());
            }
            readIfAllowed();
        } catch (MalformedException | IOException | RuntimeException | OutOfMemoryError e) {
            fail(e);
        }
    }

    private void requireRoom(int bytes) throws IOException {
        if (!buffers.tryReceive(bytes)) {
            throw new IOException("too much of what it sent is waiting");
        }
    }

    private void readIfAllowed() {
        channel.config().setAutoRead(held.isEmpty() && handedOff.get() <= HAND_OFF_BYTES);
    }

    /** Writes what is queued, for a short while at most, and closes. */
    public ChannelFuture close() {
        return channel.flush().close();
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        beats = loop.events()
                .scheduleWithFixedDelay(
                        this::onHeartbeat, rules.heartbeatMillis(), rules.heartbeatMillis(), TimeUnit.MILLISECONDS);
        reservation.evicted().thenRunAsync(this::onEvicted, loop);
        report(() -> endpoint.onOpen(this));
    }

    private void onEvicted() {
        fail(new IOException("it held the most of a pool that others need too"));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
        ByteBuf in = (ByteBuf) bytes;
        silentBeats = 0;
        try {
            if (!failed && held.isEmpty()) {
                reader.read(in, this);
            }
            if (!failed && in.isReadable()) {
                hold(in);
            }
        } finally {
            in.release();
        }
    }

    @Override
    public int frameLimit() {
        return rules.frameBytes();
    }

    @Override
    public void onFrame(ByteBuffer frame) throws MalformedException, IOException {
        if (!frame.hasRemaining()) {
            return;
        }
        Class<? extends Message> type = MessageCodec.typeOf(frame);
        if (!rules.incoming().carries(type)) {
            throw new MalformedException("this connection does not carry " + type.getSimpleName());
        }
        int length = frame.remaining();
        if (loop != home) {
            requireRoom(length);
        }
        Message message = MessageCodec.decode(frame);
        if (loop == home) {
            endpoint.onMessage(this, message);
            return;
        }
        endpoint.prepare(message);
        int cost = length + OVERHEAD_BYTES;
        if (handedOff.addAndGet(cost) > HAND_OFF_BYTES) {
            channel.config().setAutoRead(false);
        }
        home.execute(() -> {
            endpoint.onMessage(this, message);
            buffers.onReceived(length);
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
        fail(cause);
    }

    private void fail(Throwable cause) {
        if (failed) {
            return;
        }
        if (cause instanceof IOException) {
            LOG.debug("Lost the connection with {}: {}", name, cause.toString());
        } else {
            LOG.warn("Dropped the connection with {}: {}", name, UntrustedText.printable(cause.toString()));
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
        held.clear();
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

    private void write(ByteBuf frame) {
        int length = frame.readableBytes() - Integer.BYTES;
        wrote = true;
        channel.write(frame).addListener(done -> {
            buffers.onSent(length);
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

    /**
     * Sends a heartbeat if nothing else was sent, and closes a silent connection. Silence is counted in timer ticks and
     * not by the clock, so that a pause of this process is not blamed on the other end.
     */
    private void onHeartbeat() {
        if (channel.config().isAutoRead() && ++silentBeats > SILENT_BEATS) {
            LOG.info("Dropped the connection with {}: silent for {} ms", name, SILENT_BEATS * rules.heartbeatMillis());
            abort();
        } else if (!wrote) {
            send(writer -> {});
        }
        wrote = false;
    }

    private void abort() {
        failed = true;
        Sockets.abort(channel);
    }
}
