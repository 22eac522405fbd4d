package io.quorate.durability.transfer;

import static java.util.Objects.requireNonNull;

import io.quorate.chain.ViewChain;
import io.quorate.chain.ViewProof;
import io.quorate.execution.Seeder;
import io.quorate.host.Caller;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.Chunk;
import io.quorate.message.TransferMessage.FetchChunk;
import io.quorate.message.TransferMessage.FetchOffers;
import io.quorate.message.TransferMessage.Offer;
import io.quorate.message.TransferMessage.Offers;
import io.quorate.storage.Checkpoint;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Offers checkpoints and sends their chunks, to each reader in turn and within {@code transfer.rate}. */
final class Sender implements Seeder {
    private static final Logger LOG = LoggerFactory.getLogger(Sender.class);
    private static final int MOST_READERS = 64;
    private static final int MOST_QUEUED = ChunkWindow.MOST;
    private static final long BURST_MILLIS = 200;
    private static final long IDLE_MILLIS = 5000;

    /** One peer or client, with the stream that its last chunk came from, since it mostly asks for the next. */
    private static final class Reader {
        final Set<FetchChunk> queued = new LinkedHashSet<>();
        final Object pinHolder;
        final Consumer<Chunk> send;

        @Nullable
        InputStream stream;

        @Nullable
        FetchChunk expected;

        long usedMillis;

        Reader(Object pinHolder, Consumer<Chunk> send) {
            this.pinHolder = pinHolder;
            this.send = send;
        }

        void closeStream() {
            try {
                if (stream != null) {
                    stream.close();
                }
            } catch (IOException e) {
                LOG.debug("A checkpoint that was only read failed to close", e);
            }
            stream = null;
        }
    }

    private final Host host;
    private final IntSupplier leader;
    private final Retention retention;

    /** The reader that was served longest ago comes first. */
    private final Map<Object, Reader> readers = new LinkedHashMap<>();

    private double allowanceBytes;
    private long refilledMillis;

    Sender(Host host, IntSupplier leader) {
        this.host = host;
        this.leader = leader;
        this.retention = new Retention(host);
        this.refilledMillis = host.now();
    }

    @Override
    public void onPeerMessage(int peer, TransferMessage message) {
        if (message instanceof FetchOffers fetch) {
            List<Checkpoint> held = retention.offerTo(peer);
            List<ViewProof> proofs = held.isEmpty() ? List.of() : held.get(0).views();
            List<ViewProof> views = new ViewChain(host.keys().genesis().view(), proofs).after(fetch.knownView());
            List<Offer> offers = held.stream()
                    .map(own -> new Offer(own.digest(), own.bytes(), own.decision()))
                    .toList();
            host.network().send(peer, new Offers(views, leader.getAsInt(), offers));
        } else if (message instanceof FetchChunk fetch) {
            queue(
                    readers.computeIfAbsent(
                            peer, id -> new Reader(id, chunk -> host.network().send(peer, chunk))),
                    fetch);
        }
    }

    @Override
    public void onCheckpointOrdered(long instance) {
        retention.onOrdered(instance);
    }

    @Override
    public void onPeerExecuted(int peer, long instance) {
        retention.onExecuted(peer, instance);
    }

    @Override
    public void onClientFetch(Caller caller, FetchChunk fetch) {
        if (readers.size() < MOST_READERS || readers.containsKey(caller)) {
            queue(
                    readers.computeIfAbsent(
                            caller,
                            id -> new Reader(
                                    caller.identity(), chunk -> host.network().reply(caller, chunk))),
                    fetch);
        }
    }

    private void queue(Reader reader, FetchChunk fetch) {
        reader.usedMillis = host.now();
        if (reader.queued.size() < MOST_QUEUED) {
            reader.queued.add(fetch);
        }
        serve();
    }

    @Override
    public void onTick() throws IOException {
        serve();
        readers.values().removeIf(reader -> {
            boolean idle = reader.queued.isEmpty() && host.now() - reader.usedMillis > IDLE_MILLIS;
            if (idle) {
                reader.closeStream();
            }
            return idle;
        });
        retention.trim();
    }

    private void serve() {
        double perMilli = host.settings().transferring().bytesPerSecond() / 1000.0;
        allowanceBytes = Math.min(perMilli * BURST_MILLIS, allowanceBytes + perMilli * (host.now() - refilledMillis));
        refilledMillis = host.now();
        while (allowanceBytes > 0) {
            Object turn = readers.entrySet().stream()
                    .filter(entry -> !entry.getValue().queued.isEmpty())
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElse(null);
            if (turn == null) {
                return;
            }
            Reader reader = requireNonNull(readers.remove(turn));
            readers.put(turn, reader);
            FetchChunk fetch = reader.queued.iterator().next();
            reader.queued.remove(fetch);
            byte[] bytes = read(reader, fetch);
            allowanceBytes -= bytes.length;
            reader.send.accept(new Chunk(fetch.checkpoint(), fetch.offset(), bytes));
        }
    }

    private byte[] read(Reader reader, FetchChunk fetch) {
        Checkpoint checkpoint = retention.use(reader.pinHolder, fetch.checkpoint());
        if (checkpoint == null || fetch.offset() >= checkpoint.bytes()) {
            return new byte[0];
        }
        try {
            if (reader.stream == null || !fetch.equals(reader.expected)) {
                reader.closeStream();
                reader.stream = host.storage().checkpoints().read(checkpoint, fetch.offset());
            }
            byte[] bytes = new byte[(int) Math.min(Chunk.BYTES, checkpoint.bytes() - fetch.offset())];
            new DataInputStream(reader.stream).readFully(bytes);
            reader.expected = new FetchChunk(fetch.checkpoint(), fetch.offset() + bytes.length);
            return bytes;
        } catch (IOException e) {
            LOG.warn(
                    "Replica {} cannot send its checkpoint of instance {}: {}",
                    host.self(),
                    checkpoint.instance(),
                    e.getMessage());
            host.count(Event.DAMAGED_CHECKPOINT);
            reader.closeStream();
            return new byte[0];
        }
    }

    @Override
    public void close() {
        readers.values().forEach(Reader::closeStream);
    }
}
