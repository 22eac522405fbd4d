package io.quorate.testkit.simulation.cluster;

import static java.util.Objects.requireNonNull;

import io.quorate.durability.disk.simulated.SimulatedDisk;
import io.quorate.durability.files.FileStorage;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaKeys;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.ParticipationState;
import io.quorate.message.ReplyMessage;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.MemoryStorage;
import io.quorate.storage.Storage;
import io.quorate.storage.StorageProvider;
import io.quorate.testkit.simulation.check.HealthChecks;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.world.NetworkParty;
import io.quorate.testkit.simulation.world.SimulatedKeyring;
import io.quorate.testkit.simulation.world.SimulatedLane;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One replica's machine in a simulation. It owns what outlives a crash: the disk, the keys, the last known view and any
 * liar. It also holds the {@link SimulatedReplicaProcess} while one runs. Its public methods inject the faults that a scenario
 * can give a single replica.
 */
public final class SimulatedReplica implements NetworkParty {
    /** The parts of the disk in which a bit can be flipped. */
    public enum Area {
        LOG,
        CHECKPOINTS
    }

    private static final int KILL_NOTICED_MILLIS = 20;
    private static final int POWER_CUT_NOTICED_MILLIS = 5000;

    private final SimulationContext context;
    private final int id;
    private final SimulatedDisk disk;
    private final StorageProvider.StorageLocation location;

    private final Map<CountedEvent, Long> events = new EnumMap<>(CountedEvent.class);
    private final LiarFilter liarFilter;
    private SimulatedKeyring.NewMemberKeys replicaKeys;
    private ReplicaFaultTracker account;

    /** The newest view that lists this replica, as far as it knows. A real replica keeps this in a file. */
    private View remembered;

    private boolean retired;
    private @Nullable SimulatedReplicaProcess process;

    private int heapMebibytes;
    private long clockErrorMillis;
    private @Nullable Throwable failure;
    private Runnable onStopped = () -> {};
    private boolean diskFaultInjected;

    /**
     * Makes a machine that is not running. Only the disk of a founding member is formatted, and any other starts empty.
     */
    SimulatedReplica(SimulationContext context, SimulatedKeyring.NewMemberKeys replicaKeys, View view) {
        this.context = context;
        this.id = replicaKeys.member().id();
        this.replicaKeys = replicaKeys;
        this.remembered = view;
        liarFilter = new LiarFilter(context, this);
        heapMebibytes = context.world.pick(context.setup.heapMebibytes);
        disk = new SimulatedDisk(context.world.random().split());
        location = new StorageProvider.StorageLocation(
                context.keys.genesis().id(), id, Path.of("log"), Path.of("checkpoints"));
        account = new ReplicaFaultTracker(context, id, view.member(id) != null);
        if (context.setup.logMode != SimulationSetup.LogMode.MEMORY
                && context.keys.founders().contains(replicaKeys)) {
            FileStorage.format(disk, location, context.setup.segmentBytes);
        }
    }

    /** Starts the process unless it is running. A disk fault may stop it again at once. */
    public void start() {
        if (process != null || retired) {
            return;
        }
        note("starts");
        failure = null;
        if (context.world.chance(0.1)) {
            heapMebibytes = context.world.pick(context.setup.heapMebibytes);
        }
        SimulatedLane writer = new SimulatedLane(
                context.world,
                NetworkParty.name(id),
                () -> context.world.backgroundFaults().diskMicros());
        context.world.trace().runAs(NetworkParty.name(id), () -> {
            try {
                Storage storage = context.setup.logMode == SimulationSetup.LogMode.MEMORY
                        ? new MemoryStorage()
                        : FileStorage.open(
                                disk,
                                location,
                                context.setup.logMode == SimulationSetup.LogMode.SYNCED,
                                context.setup.segmentBytes,
                                writer);
                account.onStart();
                process = new SimulatedReplicaProcess(
                        context, this, new CheckedStorage(context, id, storage, account.plantedCheckpoints()), writer);
                process.start();
                context.network.onStart(this);
            } catch (RuntimeException e) {
                writer.end();
                onFailure(e);
            }
        });
    }

    /** Kills the process. What it wrote stays in the operating system's cache, so nothing is lost from the disk. */
    public void kill() {
        if (process != null) {
            note("is killed");
            stop(KILL_NOTICED_MILLIS);
        }
    }

    /** Cuts the power. Unsynced writes are lost, torn or reordered, and peers take seconds to notice. */
    public void cutPower() {
        note("loses power");
        stop(POWER_CUT_NOTICED_MILLIS);
        disk.powerCut();
        if (context.setup.logMode != SimulationSetup.LogMode.SYNCED) {
            account.onLoss();
        }
    }

    /** Kills the process and empties its disk. */
    public void wipe() {
        note("loses its disk");
        stop(KILL_NOTICED_MILLIS);
        disk.wipe();
        account.onLoss();
    }

    public void flipBit(Area area) {
        note("has a bit flipped in its " + area);
        disk.flipBit(area == Area.LOG ? location.logDirectory() : location.checkpointDirectory());
        account.onDamage();
    }

    /** Lets this many disk operations succeed, and fails the next. */
    public void failDiskAfter(int operations) {
        note("will have its disk fail after " + operations + " operations");
        diskFaultInjected = true;
        disk.failAfter(operations);
    }

    /** Leaves only this much room on the disk. */
    public void fillDisk(long freeBytes) {
        note("has " + freeBytes + " bytes left on its disk");
        diskFaultInjected = true;
        disk.capacity(diskBytes() + freeBytes);
    }

    public void repairDisk() {
        disk.capacity(Long.MAX_VALUE);
        disk.failAfter(Integer.MAX_VALUE);
        // A running process may have hit the fault already and be about to stop, so the fault still excuses that.
        diskFaultInjected &= process != null;
    }

    /** Corrupts the running service's state without the replica's knowledge. */
    public void plantWrongState() {
        note("has its state changed");
        long state = context.world.random().nextLong();
        context.stateTree.plant(state, id);
        running().service.plant(state);
        account.onPlanted();
    }

    /** Stops every thread for a while, as a long garbage collection does. */
    public void pause(long millis) {
        note("pauses for " + millis + " ms");
        running().lanes().forEach(lane -> lane.stall(millis));
    }

    /** From now on, and across restarts, all that the replica sends and receives passes through a liar. */
    public void lie(Function<LiarTools, Liar> maker) {
        note("begins to lie");
        context.everLied.add(id);
        LiarTools tools = new ReplicaLiarTools(context, this);
        liarFilter.handTo(maker.apply(tools), tools.seenMessages());
    }

    public void stopLying() {
        note("stops lying");
        liarFilter.takeBack();
        clockErrorMillis = 0;
    }

    public ReplyMessage.StatusReport status() {
        return running().status();
    }

    public boolean isVoting() {
        return process != null && status().standing() == ParticipationState.VOTING;
    }

    /** Why the process stopped by itself, if it did. */
    public @Nullable Throwable failure() {
        return failure;
    }

    public List<Checkpoint> checkpoints() {
        return running().storage.checkpoints().list();
    }

    public long diskBytes() {
        return disk.usedBytes();
    }

    /** Returns how often the event has happened on this machine, across all restarts. */
    public long times(CountedEvent event) {
        return events.getOrDefault(event, 0L);
    }

    @Override
    public int address() {
        return id;
    }

    @Override
    public boolean isRunning() {
        return process != null;
    }

    /** Whether it has stopped for good, because it was removed. */
    public boolean isRetired() {
        return retired;
    }

    @Override
    public boolean accepts(NetworkParty other) {
        return !(other instanceof SimulatedReplica peer) || running().accepts(peer.entry());
    }

    @Override
    public void onIntroduction(int sender, Message message) {
        running().onIntroduction(sender, message);
    }

    @Override
    public void onLink(int peer, long connection, boolean up) {
        if (up) {
            running().transport.onOpened(peer, connection);
        } else {
            running().transport.onClosed(peer);
        }
        liarFilter.onLink(peer, connection, up);
    }

    @Override
    public void onMessage(int peer, long connection, Message message) {
        if (liarFilter.admits(peer, message)) {
            running().transport.onMessage(peer, message);
        }
    }

    @Override
    public @Nullable Runnable reserve(int peer, Message message, int frameBytes) {
        return process == null ? null : process.transport.reserve(peer, message, frameBytes);
    }

    /**
     * Whether a bit has flipped since the last start. No power cut or second flip may follow until the replica
     * restarts. If the flip hit the last synced record, only the unsynced mark after that record distinguishes it from
     * a torn write, and no log can notice the damage once that mark is lost too.
     */
    public boolean hasUnseenDamage() {
        return account.hasUnseenDamage();
    }

    /** Replaces this replica by one with the same id, new keys and an empty disk. */
    void passTo(SimulatedKeyring.NewMemberKeys successor, View view) {
        note("gets new keys and an empty disk");
        stop(KILL_NOTICED_MILLIS);
        disk.wipe();
        repairDisk();
        liarFilter.takeBack();
        replicaKeys = successor;
        remembered = view;
        retired = false;
        account = new ReplicaFaultTracker(context, id, view.member(id) != null);
    }

    /** Returns a second machine with the same keys and a disk of its own. It is not attached to the network. */
    public SimulatedReplica copy() {
        return new SimulatedReplica(context, replicaKeys, remembered);
    }

    public int heapMebibytes() {
        return heapMebibytes;
    }

    /** Whether it has read nearly all that this party has sent it. */
    public boolean keepsUpWith(int sender) {
        return process != null && process.transport.keepsUpWith(sender);
    }

    public ReplicaKeys keys() {
        return context.keys.replica(replicaKeys);
    }

    public Member entry() {
        return replicaKeys.member();
    }

    public View remembered() {
        return remembered;
    }

    /** Whether the newest decided view lists this replica with its present keys. */
    public boolean isListed() {
        return context.views.current().lists(entry());
    }

    void onView(View view) {
        context.views.onBelieved(NetworkParty.name(id), view);
        remembered = view;
    }

    /**
     * Stops the replica for good, because it was removed. One that has lied about ordering keeps running, as an
     * attacker would.
     */
    void onRemoved(View view) {
        context.views.onBelieved(NetworkParty.name(id), view);
        SimulatedReplicaProcess leaving = process;
        context.world.schedule().afterMicros(0, () -> {
            if (Objects.equals(process, leaving) && !hasLiedAboutOrdering()) {
                stop(KILL_NOTICED_MILLIS);
                retired = true;
            }
        });
    }

    /** Whether it may tell a replica or a client something false. */
    public boolean misleads() {
        return isLying() || hasLiedAboutOrdering() || hadStatePlanted();
    }

    public boolean isLying() {
        return liarFilter.isLying();
    }

    /** Whether it has ever lied about ordering. It then counts toward f for good, because its signatures remain. */
    public boolean hasLiedAboutOrdering() {
        return context.orderingLiars.contains(id);
    }

    Set<Integer> linked() {
        return liarFilter.linked();
    }

    long clockError() {
        return clockErrorMillis;
    }

    public void setClockError(long millis) {
        note("has its clock wrong by " + millis + " ms");
        clockErrorMillis = millis;
    }

    public boolean hadStatePlanted() {
        return account.isPlanted();
    }

    public boolean countsTowardF() {
        return account.remains(process) || isLying() || hasLiedAboutOrdering();
    }

    public SimulatedReplicaProcess running() {
        return requireNonNull(process, "The replica is down");
    }

    /** Sets what happens after the process has stopped by itself. */
    public void whenStopped(Runnable action) {
        onStopped = action;
    }

    void send(int to, Message message) {
        liarFilter.send(to, message);
    }

    void count(CountedEvent event) {
        events.merge(event, 1L, Long::sum);
        context.events.merge(event, 1L, Long::sum);
        if (event != CountedEvent.EXECUTED_EARLY && event != CountedEvent.REPLIED_TENTATIVELY) {
            note(event.name());
        }
    }

    /**
     * Handles a failure that stops the replica, and fails the run unless an injected fault explains it. This is called
     * from inside the node, so the process ends only after the current task.
     */
    void onFailure(Throwable cause) {
        note("stops: " + cause.getClass().getSimpleName());
        if (!(cause.getCause() instanceof StackOverflowError && context.fatalCommandPlanned)) {
            HealthChecks.stop(id, cause, diskFaultInjected)
                    .ifPresent(reason -> context.world.schedule().fail(reason, cause));
        }
        SimulatedReplicaProcess failed = process;
        context.world.schedule().afterMicros(0, () -> {
            if (Objects.equals(process, failed)) {
                failure = cause;
                stop(KILL_NOTICED_MILLIS);
                onStopped.run();
            }
        });
    }

    private void stop(int noticedMillis) {
        account.remains(process);
        if (process != null) {
            process.end();
            process = null;
            context.network.onStop(this, noticedMillis);
            liarFilter.onStopped();
        }
        disk.killProcess();
        if (context.setup.logMode == SimulationSetup.LogMode.MEMORY) {
            account.onLoss();
        }
    }

    private void note(String text) {
        context.world.trace().note(NetworkParty.name(id), text);
    }
}
