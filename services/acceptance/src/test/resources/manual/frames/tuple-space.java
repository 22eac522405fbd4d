import io.quorate.tuples.*;
import io.quorate.tuples.service.*;

public class Examples extends SnippetFixtures {
    private final SoloCluster<TupleSpaceService> cluster =
            solo(() -> new TupleSpaceService(Map.of("Ballot", new Ballot()), Map.of()));
    private final Pattern pairs = Pattern.of(Pattern.ANY, Pattern.ANY);

    //@ run class Ballot

    public void aTupleIsInsertedAndTaken() throws InterruptedException {
        cluster(TupleSpaceService::new);
        //@ after space.in( => assertThat(job).contains(Tuple.of("job", 1));
        //@ run Client.connect
    }

    public void tuplesEndInTimeOrWithTheirSession() {
        Client client = cluster.client("ada");
        TupleSpace space = new TupleSpace(client);
        //@ run Terms.PLAIN.ttl
        assertThat(space.count(pairs)).isEqualTo(2);
        cluster.advance(Duration.ofSeconds(30));
        assertThat(space.rdAll(pairs, 2)).containsExactly(Tuple.of("member", "host-1"));
        client.close();
        assertThat(as("bob", TupleSpace.DEFAULT).count(pairs)).isZero();
    }

    public void aSeatIsTakenInOneStep() {
        TupleSpace space = as("ada", TupleSpace.DEFAULT);
        space.out(Tuple.of("seat", 12, "free"));
        //@ run space.atomically
        assertThat(moved.applied()).isTrue();
        assertThat(space.rdAll(Pattern.of("seat", 12, Pattern.ANY), 2)).containsExactly(Tuple.of("seat", 12, "ada"));
    }

    public void rightsNarrowWhoSeesAndTakes() {
        Client client = cluster.client("shop");
        Tuple order = Tuple.of("order", 1);
        //@ run new Spaces(client)
        assertThatThrownBy(() -> as("audit", "orders").out(order)).isInstanceOf(DeniedException.class);
        assertThat(as("intern", "orders").rdp(pairs)).isEmpty();
        assertThat(as("audit", "orders").rdp(pairs)).contains(order);
        assertThat(as("audit", "orders").inp(pairs)).isEmpty();
        assertThat(as("billing", "orders").inp(pairs)).contains(order);
    }

    public void aBallotTakesOneVoteOfEachAndGivesNoneBack() {
        new Spaces(cluster.client("clerk")).create("votes", SpaceRules.OPEN.withPolicy("Ballot"));
        TupleSpace votes = as("ada", "votes");
        Tuple vote = Tuple.of("ada", "yes");
        assertThatThrownBy(() -> votes.out(Tuple.of("bob", "yes"))).isInstanceOf(DeniedException.class);
        assertThatThrownBy(() -> votes.out(vote, Terms.PLAIN.readers("ada"))).isInstanceOf(DeniedException.class);
        votes.out(vote);
        assertThatThrownBy(() -> votes.out(vote)).isInstanceOf(DeniedException.class);
        assertThatThrownBy(() -> votes.inp(pairs)).isInstanceOf(DeniedException.class);
        assertThat(votes.rdAll(pairs, 2)).containsExactly(vote);
    }

    private TupleSpace as(String identity, String space) {
        return new TupleSpace(cluster.client(identity), space);
    }
}
