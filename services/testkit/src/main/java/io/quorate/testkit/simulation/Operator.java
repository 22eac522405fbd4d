package io.quorate.testkit.simulation;

import io.quorate.chain.Change;
import io.quorate.chain.Decision;
import io.quorate.chain.Order;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Signer;
import io.quorate.membership.Amendment;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.testkit.simulation.world.Keyring;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Changes the members of a simulated cluster as an administrator does. It signs a change, repeats it to the replicas
 * until the view that it names has ended, and then installs and starts any new replica.
 */
public final class Operator extends RawProtocolClient {
    private static final int REPEAT_MILLIS = 300;

    private final Signer key;
    private @Nullable Change unsettled;
    private int machinesDue;

    Operator(Stage stage) {
        super(stage, Order.ADMINISTRATOR);
        key = stage.keys.client(Order.ADMINISTRATOR, stage.views.current()).identityKey();
        connect();
    }

    /**
     * Adds a learner or, given a member's id, replaces that member. The new replica starts {@code afterMillis} after
     * the change is decided.
     */
    public void enlist(int id, int afterMillis) {
        Keyring.Recruit recruit = stage.keys.recruit(id);
        submit(new Amendment.Enlist(recruit.member()), Change.ANY_LEADER, () -> {
            machinesDue++;
            stage.world.schedule().afterMillis(afterMillis, () -> {
                machinesDue--;
                stage.install(recruit).start();
            });
        });
    }

    public void remove(int id) {
        amend(new Amendment.Remove(id), Change.ANY_LEADER);
    }

    /**
     * Signs and sends a change, whether or not it is valid. If another change ends the view first, this one is not
     * signed again.
     */
    public void amend(Amendment amendment, int leader) {
        submit(amendment, leader, () -> {});
    }

    /** Whether no change can still be decided, and every machine that is due has been started. */
    public boolean isDone() {
        return unsettled == null && machinesDue == 0;
    }

    private void submit(Amendment amendment, int leader, Runnable onDecided) {
        View view = stage.views.current();
        Digest clusterId = Objects.requireNonNullElse(
                stage.views.clusterId(), stage.keys.genesis().id());
        Change change = Change.of(clusterId, key, view.number(), amendment, leader);
        stage.world.trace().note("operator", "signs " + describe(amendment) + " for view " + view.number());
        stage.views.onSigned(change);
        if (change.fits(view)) {
            unsettled = change;
            stage.budget.promise(amendment.applyTo(view));
        }
        repeat(change, onDecided);
    }

    private void repeat(Change change, Runnable onDecided) {
        List<View> views = stage.views.all();
        if (views.size() - 1 > change.view()) {
            unsettled = null;
            View next = views.get((int) change.view() + 1);
            Decision last = stage.decisions.after(next.firstInstance() - 2).get(0);
            if (last.batch().header().bundles().contains(change.digest())) {
                stage.changes.merge(Shift.of(change, views.get((int) change.view())), 1L, Long::sum);
                onDecided.run();
            }
            return;
        }
        for (int id : stage.views.current().ids()) {
            if (stage.machines.containsKey(id)) {
                stage.wires.send(address, id, new ClientMessage.Submit(change, -1, false));
            }
        }
        if (change.equals(unsettled)) {
            stage.world.schedule().afterMillis(REPEAT_MILLIS, () -> repeat(change, onDecided));
        }
    }

    private static String describe(Amendment amendment) {
        return amendment instanceof Amendment.Enlist enlist
                ? "Enlist[id=" + enlist.member().id() + "]"
                : amendment.toString();
    }

    @Override
    public void onMessage(int peer, long connection, Message message) {}
}
