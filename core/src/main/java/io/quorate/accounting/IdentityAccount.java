package io.quorate.accounting;

import io.quorate.host.ClientConnectionId;
import io.quorate.host.ReplicaClock;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What one identity costs this replica, over all its sessions and connections. It is thread-safe.
 *
 * <p>Three things are counted. <em>Work</em> is the cost of its messages and their results, according to
 * {@link WorkPrices}. <em>Time</em> is how much longer than that price the service was measured to take. These two are
 * limited only while other identities are waiting. <em>Waste</em> is whatever serves no call, such as forgeries and
 * results that are sent again, and is always limited. When an identity is past any of the three limits, its connections
 * are not read until its debt has fallen.
 */
public final class IdentityAccount {
    /**
     * How far an identity's work may run ahead of its allowed rate. It spans the time between the ticks at which rates
     * are set.
     */
    private static final double WORK_BURST_MILLIS = 150;

    /**
     * How much service time may be owed without a pause. Measured time includes pauses of the whole process, which are
     * not the identity's fault.
     */
    private static final double FREE_TIME_MILLIS = 250;

    /** The clock counts whole milliseconds, so a measurement may be too long by this much. */
    private static final double UNMEASURED_MILLIS = 1;

    /**
     * How much waste may be owed without a pause. It lets a correct client repeat all that it has in flight, and ask
     * for its results again.
     */
    private static final double FREE_WASTE = 3000;

    /**
     * How many times faster waste is paid off while no other identity is active. It lets thousands of one identity's
     * connections repeat at once.
     */
    private static final double WASTE_RATE_ALONE = 8;

    /**
     * How much of an identity's first message in each instance is free. The instance costs that much anyway, so callers
     * that share a client and wait for their results slow nobody down, and are never held back.
     */
    private static final double FREE_WORK_PER_INSTANCE = 1;

    /** How long the service may need for an identity's decided bundles before no more of them are read. */
    private static final double BACKLOG_MILLIS = 250;

    private static final double BACKLOG_MILLIS_ALONE = 5000;
    private static final long BACKLOG_PAUSE_MILLIS = 100;

    /**
     * An identity counts as competing if it is waiting for a result at more than this fraction of the ticks, and for a
     * while afterwards.
     */
    private static final double MOSTLY = 0.4;

    private static final long COMPETING_MILLIS = 1000;
    private static final long ACTIVE_MILLIS = 5000;

    /**
     * A bundle that is still not ordered after this many instances no longer makes its identity compete. It is not
     * waiting because of load: an earlier bundle is missing, or the leader never got it.
     */
    private static final int PATIENT_INSTANCES = 8;

    /** An identity that sends this many reads in one tick counts as waiting, even if execution is not behind. */
    private static final int EAGER_READS = 8;

    /**
     * Pauses are short and are renewed until the debt is paid, so that they end soon after the last competing identity
     * has left.
     */
    private static final long LONGEST_PAUSE_MILLIS = 500;

    /** A pause is renewed this long before it ends, which is longer than the time between two ticks. */
    private static final long RENEWAL_MILLIS = 200;

    private final ReplicaClock clock;
    private final FairShare work;
    private final FairShare time;
    private final DecayingDebt waste;
    private @Nullable ClientConnectionId caller;
    private long pausedUntilMillis = Long.MIN_VALUE;
    private long activeMillis;
    private long freeInstance = -1;
    private boolean hasRivals;

    private double waiting;
    private long competesUntilMillis = Long.MIN_VALUE;
    private int reads;
    private @Nullable SessionId lastSession;
    private long lastNumber;
    private long lastInstance;
    private long decidedInstance;

    private long unexecutedRequests;
    private double recentMillis;
    private double recentRequests;
    private int runningRequests;
    private long runningSinceMillis;

    IdentityAccount(ReplicaClock clock) {
        this.clock = clock;
        activeMillis = clock.monotonicMillis();
        work = new FairShare(WORK_BURST_MILLIS, 0, activeMillis);
        time = new FairShare(0, FREE_TIME_MILLIS, activeMillis);
        waste = new DecayingDebt(1, activeMillis);
    }

    /** Charges a message before it is handled. The instance is the last that this replica has decided. */
    public synchronized void onMessage(ClientConnectionId sender, Message message, long instance) {
        long now = clock.monotonicMillis();
        if (caller != null && !caller.key().equals(sender.key())) {
            pausedUntilMillis = Long.MIN_VALUE; // The network pauses each key of an identity separately.
        }
        caller = sender;
        activeMillis = now;
        double price = WorkPrices.ofClientMessage(message);
        work.charge(now, price, instance == freeInstance ? 0 : Math.min(price, FREE_WORK_PER_INSTANCE));
        freeInstance = instance;
        if (message instanceof ClientMessage.Submit submit && submit.bundle() instanceof RequestBundle requests) {
            lastSession = requests.session();
            lastNumber = requests.number();
            lastInstance = instance;
        } else if (message instanceof ClientMessage.Read || message instanceof ClientMessage.Direct) {
            reads++;
        }
    }

    /** Charges a message that serves no call. */
    public synchronized void onWasted(long bytes) {
        waste.charge(
                clock.monotonicMillis(),
                WorkPrices.IDLE_MESSAGE + (double) bytes / WorkPrices.WASTED_BYTES_PER_MILLI,
                FREE_WASTE);
    }

    /**
     * Charges a result that is sent again, both as waste and as work. As waste alone, it would let an identity take
     * more than its share.
     */
    public synchronized void onSentAgain(long bytes) {
        onWasted(bytes);
        onResults(1, bytes);
    }

    /** Charges a message that was invalid. */
    public synchronized void onRejected() {
        waste.charge(clock.monotonicMillis(), WorkPrices.REJECTION, FREE_WASTE);
    }

    /** Charges a request that was ordered only to be refused, or to be told to ask again later. */
    public synchronized void onOrderedInVain() {
        waste.charge(clock.monotonicMillis(), WorkPrices.ORDERED_IN_VAIN, FREE_WASTE);
    }

    /** Whether the identity has wasted so much that nothing is sent to it twice. */
    public synchronized boolean isWasteful() {
        return waste.owed(clock.monotonicMillis()) > FREE_WASTE;
    }

    /** Charges the results of the given number of requests. */
    public synchronized void onResults(int requests, long bytes) {
        work.charge(clock.monotonicMillis(), WorkPrices.ofResults(requests, bytes), 0);
    }

    synchronized void onDecided(long instance, int requests) {
        decidedInstance = instance;
        unexecutedRequests += requests;
    }

    /** Notes that this many of the identity's decided requests no longer wait to be executed. */
    public synchronized void onExecuted(int requests) {
        unexecutedRequests = Math.max(0, unexecutedRequests - requests);
    }

    /** Starts timing the service on some of the identity's requests, given their number and total size. */
    public synchronized void beginWork(int requests, int bytes) {
        runningRequests = Math.max(1, requests);
        // The requests' price has been charged as work already, so only time beyond it counts.
        runningSinceMillis = clock.monotonicMillis() + (long) (UNMEASURED_MILLIS + WorkPrices.of(requests, bytes));
    }

    /** Charges the time since {@link #beginWork}, and the results. */
    public synchronized void endWork(long resultBytes) {
        long now = clock.monotonicMillis();
        double millis = (double) Math.max(0, now - runningSinceMillis);
        time.charge(now, millis, 0);
        work.charge(now, WorkPrices.ofResults(runningRequests, resultBytes), 0);
        recentMillis += FairShare.WEIGHT * (millis - recentMillis);
        recentRequests += FairShare.WEIGHT * (runningRequests - recentRequests);
        runningRequests = 0;
    }

    /** Whether the identity is past its share, so that reads which it has queued should wait too. */
    public synchronized boolean isOverShare() {
        long now = clock.monotonicMillis();
        return work.pauseMillis(now) > 0 || time.pauseMillis(now) > 0;
    }

    /**
     * Whether the identity is past its share of the service's time, so that direct calls which it has queued should wait.
     * Its work is left out: a client that sends as fast as it is read is nearly always past that share, and unlike a read,
     * a direct call has no other way to be answered.
     */
    public synchronized boolean isOverTime() {
        return time.pauseMillis(clock.monotonicMillis()) > 0;
    }

    /**
     * Whether the identity is paused or near its limit. Different replicas then read its bundles at different times.
     */
    public synchronized boolean isHeldBack() {
        long now = clock.monotonicMillis();
        return work.isNearLimit(now) || time.isNearLimit(now) || now < pausedUntilMillis;
    }

    /** A pause of all the connections that have this caller's identity and key. */
    record Pause(ClientConnectionId caller, long millis) {}

    /** The pause to begin or renew now, if any. */
    synchronized @Nullable Pause takePause() {
        long now = clock.monotonicMillis();
        if (caller == null || pausedUntilMillis > now + RENEWAL_MILLIS) {
            return null;
        }
        long millis = Math.max(work.pauseMillis(now), time.pauseMillis(now));
        if (isWasteful()) {
            millis = LONGEST_PAUSE_MILLIS;
        } else if (backlogMillis(now) > (hasRivals ? BACKLOG_MILLIS : BACKLOG_MILLIS_ALONE)) {
            millis = Math.max(millis, BACKLOG_PAUSE_MILLIS);
        }
        millis = Math.min(millis, LONGEST_PAUSE_MILLIS);
        if (millis == 0 || now + millis <= pausedUntilMillis) {
            return null;
        }
        pausedUntilMillis = now + millis;
        return new Pause(caller, millis);
    }

    /**
     * Predicts the service's time for the requests that are decided and have not run. Ordering does not wait for
     * execution, so without this an identity could have minutes of work decided before the first of it was measured.
     */
    private double backlogMillis(long now) {
        double each = recentRequests == 0 ? 0 : recentMillis / recentRequests;
        if (runningRequests > 0) {
            each = Math.max(each, (double) (now - runningSinceMillis) / runningRequests);
        }
        return each * (double) unexecutedRequests;
    }

    /**
     * What an identity has recently asked of the replica.
     *
     * @param active whether it has sent anything in the last few seconds
     * @param competes whether it is waiting for a result much of the time
     */
    record Demand(boolean active, boolean competes, boolean heldBack, double workRate, double timeRate) {}

    synchronized Demand onTick(
            double elapsedMillis, long decided, long executed, ToLongFunction<SessionId> nextBundle) {
        long now = clock.monotonicMillis();
        work.onTick(elapsedMillis);
        time.onTick(elapsedMillis);
        if (decidedInstance <= executed) {
            unexecutedRequests = 0; // A state transfer may have passed over them.
        }
        boolean active = now - activeMillis < ACTIVE_MILLIS;
        boolean ordering = decidedInstance > executed
                || (lastSession != null
                        && decided - lastInstance <= PATIENT_INSTANCES
                        && nextBundle.applyAsLong(lastSession) <= lastNumber);
        boolean reading = reads >= (executed < decided ? 1 : EAGER_READS);
        reads = 0;
        waiting += FairShare.WEIGHT * ((active && (ordering || reading) ? 1 : 0) - waiting);
        if (waiting > MOSTLY) {
            competesUntilMillis = now + COMPETING_MILLIS;
        }
        return new Demand(active, now < competesUntilMillis, isHeldBack(), work.rate(), time.rate());
    }

    synchronized void allow(double workRate, double timeRate, boolean rivals, boolean alone) {
        long now = clock.monotonicMillis();
        hasRivals = rivals;
        work.allow(now, workRate, rivals);
        time.allow(now, timeRate, rivals);
        waste.setRate(now, alone ? WASTE_RATE_ALONE : 1);
    }

    /** Whether the account is idle and owes nothing, so that forgetting it forgives no debt. */
    synchronized boolean isSettled() {
        long now = clock.monotonicMillis();
        return now - activeMillis > 2 * ACTIVE_MILLIS
                && !isHeldBack()
                && waste.owed(now) == 0
                && unexecutedRequests == 0
                && runningRequests == 0;
    }
}
