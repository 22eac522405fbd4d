package io.quorate.accounting;

import io.quorate.accounting.IdentityAccount.Demand;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * Divides a replica's time among the identities that compete for it, by setting each one's allowed rate at every tick.
 * Taking turns within a batch is not enough: a client that floods makes every batch slow, and callers that wait for
 * each result then lose most of their throughput.
 *
 * <p>An identity competes if it is waiting for a result much of the time. While others compete, an identity may use an
 * equal part of the capacity, or a little more than the least busy of them uses, whichever is more. So equally busy
 * identities never hold each other back, and two that flood together cannot raise each other's limit.
 *
 * <p>Any thread may look up an account. The other methods are for the ordering thread.
 */
public final class IdentityAccounts {
    private static final double HEADROOM = 1.25;

    /** The service runs on one thread, so it can do one millisecond of work in each millisecond. */
    private static final double TIME_CAPACITY = 1;

    private final ReplicaHost host;
    private final Map<String, IdentityAccount> accounts = new ConcurrentHashMap<>();
    private long tickMillis;
    private double done;
    private double doneRate;
    private long answeredQuestions;

    /**
     * The highest rate of work seen so far. It never decays, because while an identity is held back the current rate
     * understates the capacity.
     */
    private double capacity = 1;

    public IdentityAccounts(ReplicaHost host) {
        this.host = host;
        this.tickMillis = host.now();
    }

    public IdentityAccount of(String identity) {
        IdentityAccount account = accounts.get(identity);
        return account != null
                ? account
                : accounts.computeIfAbsent(identity, name -> new IdentityAccount(host.clock()));
    }

    /**
     * Returns a separate account for a revoked key, so that whoever stole it cannot use up the share of the identity's
     * rightful owner.
     */
    public IdentityAccount ofRevoked(ClientConnectionId caller) {
        return of(caller.identity() + " " + caller.key().toHex());
    }

    /** Stops reading from the identity if it is past a limit. */
    public void enforce(IdentityAccount account) {
        IdentityAccount.Pause pause = account.takePause();
        if (pause != null) {
            host.count(CountedEvent.PAUSED_SENDER);
            host.network().pause(pause.caller(), pause.millis());
        }
    }

    public void onDecided(long instance, String identity, RequestBundle requests) {
        done += WorkPrices.of(requests);
        of(identity).onDecided(instance, requests.count());
    }

    /**
     * Sets every identity's rates until the next tick.
     *
     * @param questions how many queries have been answered without ordering since this replica started
     * @param nextBundle the number of a session's first undecided bundle; {@link Long#MAX_VALUE} if it has ended
     */
    public void onTick(long decided, long executed, long questions, ToLongFunction<SessionId> nextBundle) {
        double elapsed = (double) Math.max(1, host.now() - tickMillis);
        tickMillis = host.now();
        done += (double) (questions - answeredQuestions) * WorkPrices.REQUEST;
        answeredQuestions = questions;
        doneRate += FairShare.WEIGHT * (done / elapsed - doneRate);
        done = 0;

        accounts.values().removeIf(IdentityAccount::isSettled);
        Map<IdentityAccount, Demand> demands = new LinkedHashMap<>();
        for (IdentityAccount account : new TreeMap<>(accounts).values()) {
            demands.put(account, account.onTick(elapsed, decided, executed, nextBundle));
        }
        Collection<Demand> all = demands.values();
        long active = count(all, Demand::active);
        long competing = count(all, Demand::competes);
        long sharing = count(all, demand -> demand.competes() || demand.heldBack());
        Least work = Least.of(all, Demand::workRate);
        Least time = Least.of(all, Demand::timeRate);
        capacity = Math.max(capacity, doneRate);

        demands.forEach((account, demand) -> {
            double parts = (double) (sharing + (demand.competes() || demand.heldBack() ? 0 : 1));
            account.allow(
                    Math.max(capacity / parts, HEADROOM * work.besides(demand, demand.workRate())),
                    Math.max(TIME_CAPACITY / parts, HEADROOM * time.besides(demand, demand.timeRate())),
                    competing > (demand.competes() ? 1 : 0),
                    active <= (demand.active() ? 1 : 0));
            enforce(account);
        });
    }

    private static long count(Collection<Demand> all, Predicate<Demand> test) {
        long count = 0;
        for (Demand demand : all) {
            count += test.test(demand) ? 1 : 0;
        }
        return count;
    }

    /** The two lowest rates among the identities that compete, or zero where there are too few. */
    private record Least(double first, double second) {
        static Least of(Collection<Demand> all, ToDoubleFunction<Demand> rate) {
            double[] rates = new double[all.size()];
            int count = 0;
            for (Demand demand : all) {
                if (demand.competes()) {
                    rates[count++] = rate.applyAsDouble(demand);
                }
            }
            Arrays.sort(rates, 0, count);
            return new Least(count > 0 ? rates[0] : 0, count > 1 ? rates[1] : 0);
        }

        double besides(Demand own, double ownRate) {
            return own.competes() && ownRate <= first ? second : first;
        }
    }
}
