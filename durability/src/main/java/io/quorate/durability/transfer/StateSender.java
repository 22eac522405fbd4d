package io.quorate.durability.transfer;

import static java.util.Objects.requireNonNull;

import io.quorate.execution.recovery.StateServer;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.Chunk;
import io.quorate.message.TransferMessage.FetchChunk;
import io.quorate.message.TransferMessage.FetchOffers;
import io.quorate.message.TransferMessage.Offer;
import io.quorate.message.TransferMessage.Offers;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.ViewProof;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sending side of state transfer. It sends chunks of checkpoints to peers and chunks of backups to clients, serving
 * the readers in turn and within {@code transfer.rate}.
 *
 * <p>A reader is a peer or a client identity. Each has one turn, one bounded queue, one pin and at most one open file,
 * so opening more connections gains a client nothing. An empty chunk tells the reader that the bytes are not available.
 */
final class StateSender implements StateServer {
    private static final Logger LOG = LoggerFactory.getLogger(StateSender.class);

    /** With more readers than this, the one that was served longest ago opens its file again at its next turn. */
    private static final int MOST_OPEN_FILES = 8;

    private static final int MOST_QUEUED = ChunkWindow.MOST;
    private static final long BURST_MILLIS = 200;
    private static final long IDLE_MILLIS = 5000;

    /** A request for a chunk. The caller is the client's connection, or null for a peer. */
    private record Asked(FetchChunk fetch, @Nullable ClientConnectionId caller) {}

    private interface Opener {
        InputStream open(long offset) throws IOException;
    }

    /** One peer or identity. Its stream stays open between chunks, because it usually asks for the next one. */
    private static final class Reader {
        final Set<Asked> queued = new LinkedHashSet<>();

        /** The peer's id, or the identity's name. */
        final Object party;

        @Nullable
        InputStream stream;

        @Nullable
        FetchChunk expected;

        long usedMillis;

        /** The time until which its right to read is confirmed. After that its queued requests are dropped. */
        long untilMillis;

        Reader(Object party) {
            this.party = party;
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

    private final ReplicaHost host;
    private final IntSupplier leader;
    private final CheckpointRetention retention;
    private final BackupRetention backups;

    /** The readers, with the one that was served longest ago first. */
    private final Map<Object, Reader> readers = new LinkedHashMap<>();

    private double allowanceBytes;
    private long refilledMillis;

    StateSender(ReplicaHost host, IntSupplier leader) {
        this.host = host;
        this.leader = leader;
        this.retention = new CheckpointRetention(host);
        this.backups = new BackupRetention(host.clock());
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
            queue(peer, new Asked(fetch, null), Long.MAX_VALUE);
        }
    }

    @Override
    public void onBackupWritten(Checkpoint description, CheckpointStore.Draft draft) {
        backups.add(description, draft);
    }

    @Override
    public void onPeerExecuted(int peer, long instance) {
        retention.onExecuted(peer, instance);
    }

    @Override
    public void onClientFetch(ClientConnectionId caller, FetchChunk fetch, long untilMillis) {
        queue(caller.identity(), new Asked(fetch, caller), untilMillis);
    }

    private void queue(Object party, Asked asked, long untilMillis) {
        Reader reader = readers.computeIfAbsent(party, Reader::new);
        reader.usedMillis = host.now();
        reader.untilMillis = untilMillis;
        if (reader.queued.size() < MOST_QUEUED) {
            reader.queued.add(asked);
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
        backups.trim();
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
            if (host.now() >= reader.untilMillis) {
                reader.queued.clear();
                continue;
            }
            Asked asked = reader.queued.iterator().next();
            reader.queued.remove(asked);
            FetchChunk fetch = asked.fetch();
            Chunk chunk = new Chunk(fetch.checkpoint(), fetch.offset(), read(reader, fetch));
            allowanceBytes -= chunk.bytes().length;
            if (asked.caller() == null) {
                host.network().send((Integer) reader.party, chunk);
            } else {
                host.network().reply(asked.caller(), chunk);
            }
        }
    }

    private void makeRoomForFile() {
        List<Reader> open = readers.values().stream()
                .filter(reader -> reader.stream != null)
                .toList();
        if (open.size() >= MOST_OPEN_FILES) {
            open.get(0).closeStream();
        }
    }

    private byte[] read(Reader reader, FetchChunk fetch) {
        if (reader.party instanceof Integer peer) {
            Checkpoint held = retention.use(peer, fetch.checkpoint());
            return held == null
                    ? new byte[0]
                    : read(
                            reader,
                            fetch,
                            held,
                            offset -> host.storage().checkpoints().read(held, offset));
        }
        BackupRetention.State state = backups.use((String) reader.party, fetch.checkpoint());
        return state == null ? new byte[0] : read(reader, fetch, state.description, state.draft::read);
    }

    private byte[] read(Reader reader, FetchChunk fetch, Checkpoint checkpoint, Opener opener) {
        if (fetch.offset() >= checkpoint.bytes()) {
            return new byte[0];
        }
        try {
            if (reader.stream == null || !fetch.equals(reader.expected)) {
                reader.closeStream();
                makeRoomForFile();
                reader.stream = opener.open(fetch.offset());
            }
            byte[] bytes = new byte[(int) Math.min(Chunk.BYTES, checkpoint.bytes() - fetch.offset())];
            new DataInputStream(reader.stream).readFully(bytes);
            reader.expected = new FetchChunk(fetch.checkpoint(), fetch.offset() + bytes.length);
            return bytes;
        } catch (IOException e) {
            LOG.warn(
                    "Replica {} cannot send its state of instance {}: {}",
                    host.self(),
                    checkpoint.instance(),
                    e.getMessage());
            host.count(CountedEvent.DAMAGED_CHECKPOINT);
            reader.closeStream();
            return new byte[0];
        }
    }

    @Override
    public void close() {
        readers.values().forEach(Reader::closeStream);
    }
}
