package io.quorate.testkit.simulation.cluster;

import io.quorate.crypto.Digest;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.VotingState;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import io.quorate.storage.ConsensusLog;
import io.quorate.storage.Storage;
import io.quorate.testkit.simulation.service.HashService;
import io.quorate.testkit.simulation.world.WorkCost;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a replica's real storage. It reports each log record and each published checkpoint to the checkers, and charges
 * simulated time for syncs and for reading checkpoints.
 */
final class CheckedStorage implements Storage {
    private final SimulationContext context;
    private final int replica;
    private final Storage real;
    private final Set<Digest> planted;
    private final WatchedLog log = new WatchedLog();
    private final WatchedCheckpoints checkpoints = new WatchedCheckpoints();
    private VotingState appended;
    private long standingTicket;
    private long syncedTicket;
    private long unsyncedBytes;

    /**
     * Wraps storage that has just been opened.
     *
     * @param planted receives the digests of the checkpoints that hold a state which was planted in this replica
     */
    CheckedStorage(SimulationContext context, int replica, Storage real, Set<Digest> planted) {
        this.context = context;
        this.replica = replica;
        this.real = real;
        this.planted = planted;
        appended = real.log().recovered();
    }

    /** Whether the synced part of the log shows that the replica has entered a regency and has not lost its votes. */
    boolean holdsVotes() {
        return !appended.lost() && appended.regency() != null && syncedTicket >= standingTicket;
    }

    @Override
    public ConsensusLog log() {
        return log;
    }

    @Override
    public CheckpointStore checkpoints() {
        return checkpoints;
    }

    @Override
    public void close() {
        real.close();
    }

    private final class WatchedLog implements ConsensusLog {
        @Override
        public VotingState recovered() {
            return real.log().recovered();
        }

        @Override
        public void listen(Listener listener) {
            real.log().listen(new Listener() {
                @Override
                public void onSynced(long ticket) {
                    context.world.spend(WorkCost.SYNC_LOG, unsyncedBytes);
                    unsyncedBytes = 0;
                    context.world.schedule().afterWork(() -> {
                        syncedTicket = ticket;
                        listener.onSynced(ticket);
                    });
                }

                @Override
                public void onFailure(IOException cause) {
                    listener.onFailure(cause);
                }
            });
        }

        @Override
        public long append(LogRecord record) {
            context.onAppend(replica, record);
            boolean changesStanding = record instanceof LogRecord.Loss || appended.regency() == null;
            appended = appended.after(record);
            long backlogBytes = real.log().backlogBytes();
            long ticket = real.log().append(record);
            unsyncedBytes += Math.max(0, real.log().backlogBytes() - backlogBytes);
            if (changesStanding) {
                standingTicket = ticket;
            }
            return ticket;
        }

        @Override
        public void sync() {
            real.log().sync();
        }

        @Override
        public long backlogBytes() {
            return real.log().backlogBytes();
        }

        @Override
        public @Nullable Decision decision(long instance) {
            return real.log().decision(instance);
        }

        @Override
        public void discardThrough(long instance) {
            real.log().discardThrough(instance);
        }
    }

    private final class WatchedCheckpoints implements CheckpointStore {
        @Override
        public List<Checkpoint> list() {
            return real.checkpoints().list();
        }

        @Override
        public Draft create() throws IOException {
            return new WatchedDraft(real.checkpoints().create());
        }

        @Override
        public InputStream read(Checkpoint checkpoint, long offset) throws IOException {
            if (offset == 0) {
                context.world.spend(WorkCost.SNAPSHOT, checkpoint.bytes());
            }
            return real.checkpoints().read(checkpoint, offset);
        }

        @Override
        public void discard(Checkpoint checkpoint) throws IOException {
            real.checkpoints().discard(checkpoint);
        }
    }

    private final class WatchedDraft extends OutputStream implements CheckpointStore.Draft {
        /**
         * No correct state comes near this size, so only a replica that accepts an endless forged checkpoint exceeds
         * it.
         */
        private static final int MOST_BYTES = 256 * ProtocolLimits.MIB;

        private final CheckpointStore.Draft draft;
        private final ByteArrayOutputStream copy = new ByteArrayOutputStream();

        WatchedDraft(CheckpointStore.Draft draft) {
            this.draft = draft;
        }

        @Override
        public OutputStream out() {
            return this;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            copy.write(bytes, offset, length);
            if (copy.size() > MOST_BYTES) {
                context.world.fail("Replica " + replica + " fills its disk with a state that never ends");
            }
            draft.out().write(bytes, offset, length);
        }

        @Override
        public InputStream read(long offset) throws IOException {
            return draft.read(offset);
        }

        @Override
        public void publish(Checkpoint checkpoint) throws IOException {
            byte[] bytes = copy.toByteArray();
            int at = HashService.find(bytes);
            if (at < 0
                    || checkpoint.bytes() != bytes.length
                    || !checkpoint.digest().equals(Digest.of(bytes))) {
                context.world.fail("Replica " + replica + " published a checkpoint that is not what it wrote");
                return;
            }
            long state = ByteBuffer.wrap(bytes).getLong(at);
            if (context.stateTree.isPlantedIn(state, replica)) {
                planted.add(checkpoint.digest());
            }
            context.checkpoints.onPublish(replica, checkpoint.instance(), checkpoint.digest(), state);
            context.world.spend(WorkCost.SYNC_FILE, bytes.length);
            draft.publish(checkpoint);
        }

        @Override
        public void close() throws IOException {
            draft.close();
        }
    }
}
