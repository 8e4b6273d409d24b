SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;
COMMENT ON EXTENSION vector IS 'vector data type and ivfflat and hnsw access methods';
CREATE TYPE public.hindsight_change AS (
	bank_id character varying,
	tags character varying[],
	fact_type character varying,
	kind text,
	units bigint
);
CREATE FUNCTION public.hindsight_bump(changes public.hindsight_change[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF cardinality(changes) = 0 THEN RETURN; END IF;
    WITH banks AS (
        SELECT id FROM hindsight_bank WHERE id = ANY(ARRAY(SELECT c.bank_id FROM unnest(changes) c))
        ORDER BY id FOR NO KEY UPDATE
    ), bumped AS (
        INSERT INTO hindsight_bank_counter AS counter (bank_id, revision) SELECT id, 1 FROM banks
        ON CONFLICT (bank_id) DO UPDATE SET revision = counter.revision + 1
        RETURNING bank_id, revision
    ), scopes AS (
        SELECT bank_id, hindsight_tag_set(tags) AS tags, fact_type, sum(units) AS units, array_agg(kind) AS kinds
        FROM unnest(changes) GROUP BY 1, 2, 3
    )
    INSERT INTO hindsight_scope_revision AS known (
        bank_id, tags, fact_type, digest, units, revision,
        added_revision, edited_revision, removed_revision, changed_at
    )
    SELECT bank_id, tags, fact_type,
        left(encode(sha256(convert_to(fact_type || tags::text, 'UTF8')), 'hex'), 32)::uuid, units, revision,
        revision * ('added' = ANY(kinds))::int, revision * ('edited' = ANY(kinds))::int,
        revision * ('removed' = ANY(kinds))::int, clock_timestamp()
    FROM scopes JOIN bumped USING (bank_id)
    ON CONFLICT (bank_id, digest) DO UPDATE SET
        units = known.units + excluded.units,
        revision = excluded.revision,
        added_revision = greatest(known.added_revision, excluded.added_revision),
        edited_revision = greatest(known.edited_revision, excluded.edited_revision),
        removed_revision = greatest(known.removed_revision, excluded.removed_revision),
        changed_at = excluded.changed_at;
END $$;
CREATE FUNCTION public.hindsight_count_terms() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    sign int := TG_ARGV[0]::int;
    bank varchar;
BEGIN
    FOR bank IN
        SELECT id FROM hindsight_bank WHERE id = ANY(ARRAY(SELECT DISTINCT bank_id FROM entries))
        ORDER BY id FOR NO KEY UPDATE
    LOOP
        UPDATE hindsight_bank_counter SET (indexed_units, indexed_terms) = (
            SELECT indexed_units + sign * count(*), indexed_terms + sign * sum(cardinality(terms))
            FROM entries WHERE bank_id = bank
        ) WHERE bank_id = bank;
        INSERT INTO hindsight_term_count AS known (bank_id, term, units)
        SELECT bank, term, sign * count(*)
        FROM (SELECT DISTINCT unit_id, unnest(terms) AS term FROM entries WHERE bank_id = bank) found GROUP BY term
        ON CONFLICT (bank_id, term) DO UPDATE SET units = known.units + excluded.units;
        IF sign < 0 THEN
            DELETE FROM hindsight_term_count WHERE bank_id = bank AND units <= 0
                AND term = ANY(ARRAY(SELECT DISTINCT unnest(terms) FROM entries WHERE bank_id = bank));
        END IF;
    END LOOP;
    RETURN NULL;
END $$;
CREATE FUNCTION public.hindsight_group_matches(tags character varying[], node jsonb) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE
    AS $_$
BEGIN
    IF jsonb_typeof(node) IS DISTINCT FROM 'object' THEN
        RETURN false;
    ELSIF node ? 'tags' THEN
        RETURN hindsight_tags_match(
            tags, ARRAY(SELECT jsonb_path_query(node, '$.tags[*]') #>> '{}')::varchar[],
            coalesce(node ->> 'match', 'any_strict')
        );
    ELSIF node ? 'not' THEN
        RETURN NOT hindsight_group_matches(tags, node -> 'not');
    ELSIF node ? 'or' THEN
        RETURN EXISTS (SELECT FROM jsonb_path_query(node, '$.or[*]') n WHERE hindsight_group_matches(tags, n));
    END IF;
    RETURN NOT EXISTS (
        SELECT FROM jsonb_path_query(node, '$.and[*]') n WHERE NOT hindsight_group_matches(tags, n)
    );
END $_$;
CREATE FUNCTION public.hindsight_mentions_removed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    named uuid[] := ARRAY(SELECT DISTINCT entity_id FROM mentions);
BEGIN
    IF cardinality(named) = 0 THEN RETURN NULL; END IF;
    PERFORM FROM hindsight_bank WHERE id = ANY(ARRAY(SELECT bank_id FROM hindsight_entity WHERE id = ANY(named)))
        ORDER BY id FOR NO KEY UPDATE;
    DELETE FROM hindsight_entity e
    WHERE id = ANY(named) AND (SELECT 1 FROM hindsight_mention WHERE entity_id = e.id LIMIT 1) IS NULL;
    RETURN NULL;
END $$;
CREATE FUNCTION public.hindsight_scope_matches(tags character varying[], fact_type character varying, wanted character varying[], mode character varying, groups jsonb, types character varying[]) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT (cardinality(types) = 0 OR fact_type = ANY(types))
        AND hindsight_tags_match(tags, wanted, mode)
        AND (jsonb_typeof(groups) <> 'array' OR groups = '[]'
            OR hindsight_group_matches(tags, jsonb_build_object('and', groups)))
$$;
CREATE FUNCTION public.hindsight_sources_added() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    UPDATE hindsight_unit u
    SET proof_count = (SELECT count(*) FROM hindsight_observation_source WHERE observation_id = u.id)
    WHERE id = ANY(ARRAY(SELECT DISTINCT observation_id FROM links));
    RETURN NULL;
END $$;
CREATE FUNCTION public.hindsight_sources_removed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM links) THEN RETURN NULL; END IF;
    DELETE FROM hindsight_unit
    WHERE id = ANY(ARRAY(SELECT DISTINCT observation_id FROM links)) AND fact_type = 'observation';
    UPDATE hindsight_unit u SET consolidated_at = NULL
    WHERE id = ANY(ARRAY(SELECT DISTINCT fact_id FROM links)) AND consolidated_at IS NOT NULL
        AND EXISTS (SELECT FROM hindsight_bank WHERE id = u.bank_id);
    RETURN NULL;
END $$;
CREATE FUNCTION public.hindsight_tag_set(tags character varying[]) RETURNS character varying[]
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ARRAY(SELECT DISTINCT tag COLLATE "C" FROM unnest(tags) tag ORDER BY 1)
$$;
CREATE FUNCTION public.hindsight_tags_match(tags character varying[], wanted character varying[], mode text) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE
        WHEN mode = 'exact' THEN tags @> wanted AND tags <@ wanted
        WHEN cardinality(wanted) = 0 THEN true
        WHEN cardinality(tags) = 0 THEN mode IN ('any', 'all')
        WHEN mode IN ('any', 'any_strict') THEN tags && wanted
        ELSE tags @> wanted
    END
$$;
CREATE FUNCTION public.hindsight_unit_edited() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF (OLD.fact_type = 'observation') <> (NEW.fact_type = 'observation') THEN
        RAISE check_violation USING MESSAGE = 'A fact cannot become an observation, nor the reverse.';
    END IF;
    NEW.updated_at := statement_timestamp();
    IF (OLD.bank_id, OLD.text, OLD.context, OLD.occurred_start)
        IS DISTINCT FROM (NEW.bank_id, NEW.text, NEW.context, NEW.occurred_start) THEN
        NEW.indexed := false;
    END IF;
    IF NEW.fact_type <> 'observation' THEN
        IF OLD.text <> NEW.text THEN NEW.edited_at := statement_timestamp(); END IF;
        NEW.consolidated_at := NULL;
        NEW.consolidation_failed_at := NULL;
        NEW.consolidation_error := '';
    END IF;
    RETURN NEW;
END $$;
CREATE FUNCTION public.hindsight_units_came_or_went() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM hindsight_bump(ARRAY(
        SELECT (bank_id, tags, fact_type, TG_ARGV[0], count(*) * TG_ARGV[1]::int)::hindsight_change
        FROM units GROUP BY bank_id, tags, fact_type
    ));
    RETURN NULL;
END $$;
CREATE FUNCTION public.hindsight_units_updated() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    touched uuid[] := ARRAY(SELECT id FROM (
        SELECT id, n.bank_id, n.text, n.fact_type, n.context, n.tags, n.observation_scopes, n.mentioned_at, n.occurred_start, n.occurred_end, n.invalidated_at, metadata, proof_count FROM new_units n
        EXCEPT SELECT id, o.bank_id, o.text, o.fact_type, o.context, o.tags, o.observation_scopes, o.mentioned_at, o.occurred_start, o.occurred_end, o.invalidated_at, metadata, proof_count FROM old_units o
    ) changed);
BEGIN
    IF cardinality(touched) = 0 THEN RETURN NULL; END IF;
    PERFORM hindsight_bump(ARRAY(
        SELECT (bank_id, tags, fact_type, kind, sum(units))::hindsight_change FROM (
            SELECT id, bank_id, tags, fact_type, 'edited' AS kind, -1 AS units FROM old_units
            UNION ALL
            SELECT id, bank_id, tags, fact_type,
                CASE WHEN invalidated_at IS NULL THEN 'edited' ELSE 'removed' END, 1 FROM new_units
        ) sides WHERE (id IN (SELECT unnest(touched))) IS TRUE GROUP BY bank_id, tags, fact_type, kind
    ));
    DELETE FROM hindsight_observation_source WHERE fact_id = ANY(ARRAY(SELECT id FROM (
        SELECT id, n.bank_id, n.text, n.fact_type, n.context, n.tags, n.observation_scopes, n.mentioned_at, n.occurred_start, n.occurred_end, n.invalidated_at FROM new_units n
        EXCEPT SELECT id, o.bank_id, o.text, o.fact_type, o.context, o.tags, o.observation_scopes, o.mentioned_at, o.occurred_start, o.occurred_end, o.invalidated_at FROM old_units o
    ) edited));
    RETURN NULL;
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.auth_group (
    id integer NOT NULL,
    name character varying(150) NOT NULL
);
ALTER TABLE public.auth_group ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.auth_group_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.auth_group_permissions (
    id integer NOT NULL,
    group_id integer NOT NULL,
    permission_id integer NOT NULL
);
ALTER TABLE public.auth_group_permissions ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.auth_group_permissions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.auth_permission (
    id integer NOT NULL,
    name character varying(255) NOT NULL,
    content_type_id integer NOT NULL,
    codename character varying(100) NOT NULL
);
ALTER TABLE public.auth_permission ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.auth_permission_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.auth_user (
    id integer NOT NULL,
    password character varying(128) NOT NULL,
    last_login timestamp with time zone,
    is_superuser boolean NOT NULL,
    username character varying(150) NOT NULL,
    first_name character varying(150) NOT NULL,
    last_name character varying(150) NOT NULL,
    email character varying(254) NOT NULL,
    is_staff boolean NOT NULL,
    is_active boolean NOT NULL,
    date_joined timestamp with time zone NOT NULL
);
CREATE TABLE public.auth_user_groups (
    id integer NOT NULL,
    user_id integer NOT NULL,
    group_id integer NOT NULL
);
ALTER TABLE public.auth_user_groups ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.auth_user_groups_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE public.auth_user ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.auth_user_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.auth_user_user_permissions (
    id integer NOT NULL,
    user_id integer NOT NULL,
    permission_id integer NOT NULL
);
ALTER TABLE public.auth_user_user_permissions ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.auth_user_user_permissions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.django_admin_log (
    id integer NOT NULL,
    action_time timestamp with time zone NOT NULL,
    object_id text,
    object_repr character varying(200) NOT NULL,
    action_flag smallint NOT NULL,
    change_message text NOT NULL,
    content_type_id integer,
    user_id integer NOT NULL,
    CONSTRAINT django_admin_log_action_flag_check CHECK ((action_flag >= 0))
);
ALTER TABLE public.django_admin_log ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.django_admin_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.django_content_type (
    id integer NOT NULL,
    app_label character varying(100) NOT NULL,
    model character varying(100) NOT NULL
);
ALTER TABLE public.django_content_type ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.django_content_type_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.django_migrations (
    id integer NOT NULL,
    app character varying(255) NOT NULL,
    name character varying(255) NOT NULL,
    applied timestamp with time zone NOT NULL
);
ALTER TABLE public.django_migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.django_migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.django_q_ormq (
    id integer NOT NULL,
    key character varying(100) NOT NULL,
    payload text NOT NULL,
    lock timestamp with time zone
);
ALTER TABLE public.django_q_ormq ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.django_q_ormq_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.django_q_schedule (
    id integer NOT NULL,
    func character varying(256) NOT NULL,
    hook character varying(256),
    args text,
    kwargs text,
    schedule_type character varying(2) NOT NULL,
    repeats integer NOT NULL,
    next_run timestamp with time zone,
    task character varying(100),
    name character varying(100),
    minutes smallint,
    cron character varying(100),
    cluster character varying(100),
    intended_date_kwarg character varying(100),
    CONSTRAINT django_q_schedule_minutes_check CHECK ((minutes >= 0))
);
ALTER TABLE public.django_q_schedule ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.django_q_schedule_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.django_q_task (
    name character varying(100) NOT NULL,
    func character varying(256) NOT NULL,
    hook character varying(256),
    args text,
    kwargs text,
    result text,
    started timestamp with time zone NOT NULL,
    stopped timestamp with time zone NOT NULL,
    success boolean NOT NULL,
    id character varying(32) NOT NULL,
    "group" character varying(100),
    attempt_count integer NOT NULL,
    cluster character varying(100)
);
CREATE TABLE public.django_session (
    session_key character varying(40) NOT NULL,
    session_data text NOT NULL,
    expire_date timestamp with time zone NOT NULL
);
CREATE TABLE public.hindsight_api_key (
    id bigint NOT NULL,
    prefix character varying(16) NOT NULL,
    digest character varying(64) NOT NULL,
    name character varying(200) NOT NULL,
    banks character varying(256)[] NOT NULL,
    read_only boolean NOT NULL,
    created_at timestamp with time zone NOT NULL,
    last_used_at timestamp with time zone,
    revoked_at timestamp with time zone
);
ALTER TABLE public.hindsight_api_key ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_api_key_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.hindsight_bank (
    id character varying(256) NOT NULL,
    name character varying(256) NOT NULL,
    mission text NOT NULL,
    retain_mission text NOT NULL,
    observations_mission text NOT NULL,
    extraction_mode character varying(16) NOT NULL,
    enable_observations boolean NOT NULL,
    skepticism smallint NOT NULL,
    literalism smallint NOT NULL,
    empathy smallint NOT NULL,
    daily_token_cap bigint,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    CONSTRAINT hindsight_bank_daily_token_cap_check CHECK ((daily_token_cap >= 0)),
    CONSTRAINT hindsight_bank_empathy_check CHECK ((empathy >= 0)),
    CONSTRAINT hindsight_bank_literalism_check CHECK ((literalism >= 0)),
    CONSTRAINT hindsight_bank_skepticism_check CHECK ((skepticism >= 0))
);
CREATE TABLE public.hindsight_bank_counter (
    bank_id character varying(256) NOT NULL,
    revision bigint DEFAULT 0 NOT NULL,
    indexed_units bigint DEFAULT 0 NOT NULL,
    indexed_terms bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.hindsight_causal_link (
    id bigint NOT NULL,
    cause_id uuid NOT NULL,
    effect_id uuid NOT NULL
);
ALTER TABLE public.hindsight_causal_link ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_causal_link_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.hindsight_directive (
    id uuid NOT NULL,
    name character varying(256) NOT NULL,
    content text NOT NULL,
    priority integer NOT NULL,
    is_active boolean NOT NULL,
    tags character varying(256)[] NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    bank_id character varying(256) NOT NULL
);
CREATE TABLE public.hindsight_document (
    id bigint NOT NULL,
    external_id character varying(512) NOT NULL,
    tags character varying(256)[] NOT NULL,
    replaced_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    updated_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    bank_id character varying(256) NOT NULL
);
ALTER TABLE public.hindsight_document ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_document_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.hindsight_embedding (
    vector public.halfvec NOT NULL,
    space_id smallint CONSTRAINT hindsight_embedding_space_id_not_null1 NOT NULL,
    unit_id uuid NOT NULL,
    signs bytea DEFAULT '\x'::bytea NOT NULL
);
ALTER TABLE ONLY public.hindsight_embedding ALTER COLUMN vector SET STORAGE MAIN;
CREATE TABLE public.hindsight_embedding_space (
    id smallint NOT NULL,
    model text NOT NULL,
    dimensions integer NOT NULL,
    active boolean NOT NULL,
    CONSTRAINT hindsight_embedding_space_dimensions_check CHECK ((dimensions >= 0))
);
CREATE TABLE public.hindsight_entity (
    id uuid NOT NULL,
    name character varying(200) NOT NULL,
    key character varying(200) NOT NULL,
    kind character varying(40) NOT NULL,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    bank_id character varying(256) NOT NULL
);
CREATE TABLE public.hindsight_llm_call (
    id bigint NOT NULL,
    bank_id text NOT NULL,
    operation_id uuid,
    purpose character varying(32) NOT NULL,
    model text NOT NULL,
    outcome character varying(16) NOT NULL,
    tokens bigint NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    latency_ms integer,
    day date NOT NULL,
    created_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT hindsight_llm_call_input_tokens_check CHECK ((input_tokens >= 0)),
    CONSTRAINT hindsight_llm_call_latency_ms_check CHECK ((latency_ms >= 0)),
    CONSTRAINT hindsight_llm_call_output_tokens_check CHECK ((output_tokens >= 0)),
    CONSTRAINT hindsight_llm_call_tokens_check CHECK ((tokens >= 0))
);
ALTER TABLE public.hindsight_llm_call ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_llm_call_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.hindsight_mental_model (
    id uuid NOT NULL,
    slug character varying(256) NOT NULL,
    name character varying(256) NOT NULL,
    source_query text NOT NULL,
    tags character varying(256)[] NOT NULL,
    tags_match character varying(16) NOT NULL,
    tag_groups jsonb NOT NULL,
    fact_types character varying(16)[] NOT NULL,
    max_tokens integer NOT NULL,
    mode character varying(8) NOT NULL,
    refresh_after_consolidation boolean NOT NULL,
    refresh_cron character varying(200) NOT NULL,
    min_refresh_interval_seconds integer NOT NULL,
    content text NOT NULL,
    evidence uuid[] NOT NULL,
    note text NOT NULL,
    extractive boolean NOT NULL,
    seen_revision bigint,
    answered character varying(32) NOT NULL,
    last_refreshed_at timestamp with time zone,
    stale_since timestamp with time zone,
    refresh_failures integer NOT NULL,
    last_refresh_failed_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    bank_id character varying(256) NOT NULL,
    CONSTRAINT hindsight_mental_model_max_tokens_check CHECK ((max_tokens >= 0)),
    CONSTRAINT hindsight_mental_model_min_refresh_interval_seconds_check CHECK ((min_refresh_interval_seconds >= 0)),
    CONSTRAINT hindsight_mental_model_refresh_failures_check CHECK ((refresh_failures >= 0))
);
CREATE TABLE public.hindsight_mental_model_history (
    id bigint NOT NULL,
    content text NOT NULL,
    evidence uuid[] NOT NULL,
    changed_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    mental_model_id uuid NOT NULL
);
ALTER TABLE public.hindsight_mental_model_history ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_mental_model_history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.hindsight_mention (
    id bigint NOT NULL,
    entity_id uuid NOT NULL,
    unit_id uuid NOT NULL
);
ALTER TABLE public.hindsight_mention ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_mention_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.hindsight_observation_history (
    id bigint NOT NULL,
    text text NOT NULL,
    proof_count integer NOT NULL,
    mentioned_at timestamp with time zone,
    occurred_start timestamp with time zone,
    occurred_end timestamp with time zone,
    added_sources uuid[] NOT NULL,
    reason text NOT NULL,
    changed_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    observation_id uuid NOT NULL,
    CONSTRAINT hindsight_observation_history_proof_count_check CHECK ((proof_count >= 0))
);
ALTER TABLE public.hindsight_observation_history ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_observation_history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.hindsight_observation_source (
    id bigint NOT NULL,
    fact_id uuid NOT NULL,
    observation_id uuid NOT NULL
);
ALTER TABLE public.hindsight_observation_source ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_observation_source_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.hindsight_operation (
    id uuid NOT NULL,
    operation_type character varying(32) NOT NULL,
    status character varying(16) NOT NULL,
    task_payload jsonb NOT NULL,
    result jsonb NOT NULL,
    error_message text NOT NULL,
    dedupe_key character varying(100) NOT NULL,
    lock_key character varying(100) NOT NULL,
    available_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    waiting_reason text NOT NULL,
    attempts integer NOT NULL,
    failures integer NOT NULL,
    token uuid,
    worker character varying(300) NOT NULL,
    lease_expires_at timestamp with time zone,
    deadline_at timestamp with time zone,
    progress_done integer NOT NULL,
    progress_total integer,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    bank_id character varying(256) NOT NULL,
    CONSTRAINT hindsight_operation_attempts_check CHECK ((attempts >= 0)),
    CONSTRAINT hindsight_operation_failures_check CHECK ((failures >= 0)),
    CONSTRAINT hindsight_operation_progress_done_check CHECK ((progress_done >= 0)),
    CONSTRAINT hindsight_operation_progress_total_check CHECK ((progress_total >= 0))
);
CREATE TABLE public.hindsight_passage (
    id uuid NOT NULL,
    "position" integer NOT NULL,
    text text NOT NULL,
    starts_item boolean NOT NULL,
    speaker character varying(64) NOT NULL,
    context text NOT NULL,
    "timestamp" timestamp with time zone,
    utc_offset integer NOT NULL,
    tags character varying(256)[] NOT NULL,
    metadata jsonb NOT NULL,
    observation_scopes jsonb,
    entities jsonb NOT NULL,
    extracted boolean NOT NULL,
    extraction_error text NOT NULL,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    bank_id character varying(256) NOT NULL,
    document_id bigint NOT NULL
);
CREATE TABLE public.hindsight_scope_revision (
    id bigint NOT NULL,
    tags character varying(256)[] NOT NULL,
    fact_type character varying(16) NOT NULL,
    digest uuid NOT NULL,
    units bigint NOT NULL,
    revision bigint NOT NULL,
    added_revision bigint NOT NULL,
    edited_revision bigint NOT NULL,
    removed_revision bigint NOT NULL,
    changed_at timestamp with time zone NOT NULL,
    bank_id character varying(256) NOT NULL
);
ALTER TABLE public.hindsight_scope_revision ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_scope_revision_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.hindsight_term_count (
    term bigint NOT NULL,
    units integer NOT NULL,
    bank_id character varying(256) NOT NULL
);
CREATE TABLE public.hindsight_unit (
    id uuid NOT NULL,
    "position" integer NOT NULL,
    fact_type character varying(16) NOT NULL,
    text text NOT NULL,
    speaker character varying(64) NOT NULL,
    context text NOT NULL,
    tags character varying(256)[] NOT NULL,
    metadata jsonb NOT NULL,
    mentioned_at timestamp with time zone NOT NULL,
    occurred_start timestamp with time zone,
    occurred_end timestamp with time zone,
    observation_scopes jsonb,
    proof_count integer NOT NULL,
    consolidated_at timestamp with time zone,
    consolidation_failed_at timestamp with time zone,
    consolidation_error text NOT NULL,
    invalidated_at timestamp with time zone,
    invalidation_reason text NOT NULL,
    indexed boolean NOT NULL,
    edited_at timestamp with time zone,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    bank_id character varying(256) NOT NULL,
    document_id bigint,
    passage_id uuid,
    CONSTRAINT hindsight_unit_proof_count_check CHECK ((proof_count >= 0)),
    CONSTRAINT hindsight_unit_type CHECK (((fact_type)::text = ANY ((ARRAY['world'::character varying, 'experience'::character varying, 'observation'::character varying])::text[])))
);
CREATE TABLE public.hindsight_unit_terms (
    unit_id uuid NOT NULL,
    terms bigint[] NOT NULL,
    fingerprint bigint,
    bank_id character varying(256) NOT NULL
);
CREATE TABLE public.hindsight_worker_pulse (
    host character varying(300) NOT NULL,
    seen_at timestamp with time zone NOT NULL
);
INSERT INTO public.auth_permission VALUES (1, 'Can add API key', 1, 'add_apikey');
INSERT INTO public.auth_permission VALUES (2, 'Can change API key', 1, 'change_apikey');
INSERT INTO public.auth_permission VALUES (3, 'Can delete API key', 1, 'delete_apikey');
INSERT INTO public.auth_permission VALUES (4, 'Can view API key', 1, 'view_apikey');
INSERT INTO public.auth_permission VALUES (5, 'Can add bank', 2, 'add_bank');
INSERT INTO public.auth_permission VALUES (6, 'Can change bank', 2, 'change_bank');
INSERT INTO public.auth_permission VALUES (7, 'Can delete bank', 2, 'delete_bank');
INSERT INTO public.auth_permission VALUES (8, 'Can view bank', 2, 'view_bank');
INSERT INTO public.auth_permission VALUES (9, 'Can add memory unit', 3, 'add_memoryunit');
INSERT INTO public.auth_permission VALUES (10, 'Can change memory unit', 3, 'change_memoryunit');
INSERT INTO public.auth_permission VALUES (11, 'Can delete memory unit', 3, 'delete_memoryunit');
INSERT INTO public.auth_permission VALUES (12, 'Can view memory unit', 3, 'view_memoryunit');
INSERT INTO public.auth_permission VALUES (13, 'Can add document', 6, 'add_document');
INSERT INTO public.auth_permission VALUES (14, 'Can change document', 6, 'change_document');
INSERT INTO public.auth_permission VALUES (15, 'Can delete document', 6, 'delete_document');
INSERT INTO public.auth_permission VALUES (16, 'Can view document', 6, 'view_document');
INSERT INTO public.auth_permission VALUES (17, 'Can add entity', 8, 'add_entity');
INSERT INTO public.auth_permission VALUES (18, 'Can change entity', 8, 'change_entity');
INSERT INTO public.auth_permission VALUES (19, 'Can delete entity', 8, 'delete_entity');
INSERT INTO public.auth_permission VALUES (20, 'Can view entity', 8, 'view_entity');
INSERT INTO public.auth_permission VALUES (21, 'Can add observation history', 13, 'add_observationhistory');
INSERT INTO public.auth_permission VALUES (22, 'Can change observation history', 13, 'change_observationhistory');
INSERT INTO public.auth_permission VALUES (23, 'Can delete observation history', 13, 'delete_observationhistory');
INSERT INTO public.auth_permission VALUES (24, 'Can view observation history', 13, 'view_observationhistory');
INSERT INTO public.auth_permission VALUES (25, 'Can add observation source', 14, 'add_observationsource');
INSERT INTO public.auth_permission VALUES (26, 'Can change observation source', 14, 'change_observationsource');
INSERT INTO public.auth_permission VALUES (27, 'Can delete observation source', 14, 'delete_observationsource');
INSERT INTO public.auth_permission VALUES (28, 'Can view observation source', 14, 'view_observationsource');
INSERT INTO public.auth_permission VALUES (29, 'Can add passage', 15, 'add_passage');
INSERT INTO public.auth_permission VALUES (30, 'Can change passage', 15, 'change_passage');
INSERT INTO public.auth_permission VALUES (31, 'Can delete passage', 15, 'delete_passage');
INSERT INTO public.auth_permission VALUES (32, 'Can view passage', 15, 'view_passage');
INSERT INTO public.auth_permission VALUES (33, 'Can add operation', 18, 'add_asyncoperation');
INSERT INTO public.auth_permission VALUES (34, 'Can change operation', 18, 'change_asyncoperation');
INSERT INTO public.auth_permission VALUES (35, 'Can delete operation', 18, 'delete_asyncoperation');
INSERT INTO public.auth_permission VALUES (36, 'Can view operation', 18, 'view_asyncoperation');
INSERT INTO public.auth_permission VALUES (37, 'Can add LLM call', 19, 'add_llmcall');
INSERT INTO public.auth_permission VALUES (38, 'Can change LLM call', 19, 'change_llmcall');
INSERT INTO public.auth_permission VALUES (39, 'Can delete LLM call', 19, 'delete_llmcall');
INSERT INTO public.auth_permission VALUES (40, 'Can view LLM call', 19, 'view_llmcall');
INSERT INTO public.auth_permission VALUES (41, 'Can add directive', 22, 'add_directive');
INSERT INTO public.auth_permission VALUES (42, 'Can change directive', 22, 'change_directive');
INSERT INTO public.auth_permission VALUES (43, 'Can delete directive', 22, 'delete_directive');
INSERT INTO public.auth_permission VALUES (44, 'Can view directive', 22, 'view_directive');
INSERT INTO public.auth_permission VALUES (45, 'Can add mental model', 23, 'add_mentalmodel');
INSERT INTO public.auth_permission VALUES (46, 'Can change mental model', 23, 'change_mentalmodel');
INSERT INTO public.auth_permission VALUES (47, 'Can delete mental model', 23, 'delete_mentalmodel');
INSERT INTO public.auth_permission VALUES (48, 'Can view mental model', 23, 'view_mentalmodel');
INSERT INTO public.auth_permission VALUES (49, 'Can add mental model history', 24, 'add_mentalmodelhistory');
INSERT INTO public.auth_permission VALUES (50, 'Can change mental model history', 24, 'change_mentalmodelhistory');
INSERT INTO public.auth_permission VALUES (51, 'Can delete mental model history', 24, 'delete_mentalmodelhistory');
INSERT INTO public.auth_permission VALUES (52, 'Can view mental model history', 24, 'view_mentalmodelhistory');
INSERT INTO public.auth_permission VALUES (53, 'Can add Scheduled task', 26, 'add_schedule');
INSERT INTO public.auth_permission VALUES (54, 'Can change Scheduled task', 26, 'change_schedule');
INSERT INTO public.auth_permission VALUES (55, 'Can delete Scheduled task', 26, 'delete_schedule');
INSERT INTO public.auth_permission VALUES (56, 'Can view Scheduled task', 26, 'view_schedule');
INSERT INTO public.auth_permission VALUES (57, 'Can add Task', 27, 'add_task');
INSERT INTO public.auth_permission VALUES (58, 'Can change Task', 27, 'change_task');
INSERT INTO public.auth_permission VALUES (59, 'Can delete Task', 27, 'delete_task');
INSERT INTO public.auth_permission VALUES (60, 'Can view Task', 27, 'view_task');
INSERT INTO public.auth_permission VALUES (61, 'Can add Failed task', 28, 'add_failure');
INSERT INTO public.auth_permission VALUES (62, 'Can change Failed task', 28, 'change_failure');
INSERT INTO public.auth_permission VALUES (63, 'Can delete Failed task', 28, 'delete_failure');
INSERT INTO public.auth_permission VALUES (64, 'Can view Failed task', 28, 'view_failure');
INSERT INTO public.auth_permission VALUES (65, 'Can add Successful task', 29, 'add_success');
INSERT INTO public.auth_permission VALUES (66, 'Can change Successful task', 29, 'change_success');
INSERT INTO public.auth_permission VALUES (67, 'Can delete Successful task', 29, 'delete_success');
INSERT INTO public.auth_permission VALUES (68, 'Can view Successful task', 29, 'view_success');
INSERT INTO public.auth_permission VALUES (69, 'Can add Queued task', 30, 'add_ormq');
INSERT INTO public.auth_permission VALUES (70, 'Can change Queued task', 30, 'change_ormq');
INSERT INTO public.auth_permission VALUES (71, 'Can delete Queued task', 30, 'delete_ormq');
INSERT INTO public.auth_permission VALUES (72, 'Can view Queued task', 30, 'view_ormq');
INSERT INTO public.auth_permission VALUES (73, 'Can add log entry', 31, 'add_logentry');
INSERT INTO public.auth_permission VALUES (74, 'Can change log entry', 31, 'change_logentry');
INSERT INTO public.auth_permission VALUES (75, 'Can delete log entry', 31, 'delete_logentry');
INSERT INTO public.auth_permission VALUES (76, 'Can view log entry', 31, 'view_logentry');
INSERT INTO public.auth_permission VALUES (77, 'Can add permission', 32, 'add_permission');
INSERT INTO public.auth_permission VALUES (78, 'Can change permission', 32, 'change_permission');
INSERT INTO public.auth_permission VALUES (79, 'Can delete permission', 32, 'delete_permission');
INSERT INTO public.auth_permission VALUES (80, 'Can view permission', 32, 'view_permission');
INSERT INTO public.auth_permission VALUES (81, 'Can add group', 33, 'add_group');
INSERT INTO public.auth_permission VALUES (82, 'Can change group', 33, 'change_group');
INSERT INTO public.auth_permission VALUES (83, 'Can delete group', 33, 'delete_group');
INSERT INTO public.auth_permission VALUES (84, 'Can view group', 33, 'view_group');
INSERT INTO public.auth_permission VALUES (85, 'Can add user', 34, 'add_user');
INSERT INTO public.auth_permission VALUES (86, 'Can change user', 34, 'change_user');
INSERT INTO public.auth_permission VALUES (87, 'Can delete user', 34, 'delete_user');
INSERT INTO public.auth_permission VALUES (88, 'Can view user', 34, 'view_user');
INSERT INTO public.auth_permission VALUES (89, 'Can add content type', 35, 'add_contenttype');
INSERT INTO public.auth_permission VALUES (90, 'Can change content type', 35, 'change_contenttype');
INSERT INTO public.auth_permission VALUES (91, 'Can delete content type', 35, 'delete_contenttype');
INSERT INTO public.auth_permission VALUES (92, 'Can view content type', 35, 'view_contenttype');
INSERT INTO public.auth_permission VALUES (93, 'Can add session', 36, 'add_session');
INSERT INTO public.auth_permission VALUES (94, 'Can change session', 36, 'change_session');
INSERT INTO public.auth_permission VALUES (95, 'Can delete session', 36, 'delete_session');
INSERT INTO public.auth_permission VALUES (96, 'Can view session', 36, 'view_session');
INSERT INTO public.django_content_type VALUES (1, 'hindsight_server', 'apikey');
INSERT INTO public.django_content_type VALUES (2, 'hindsight_memory', 'bank');
INSERT INTO public.django_content_type VALUES (3, 'hindsight_memory', 'memoryunit');
INSERT INTO public.django_content_type VALUES (4, 'hindsight_memory', 'workerpulse');
INSERT INTO public.django_content_type VALUES (5, 'hindsight_memory', 'bankcounter');
INSERT INTO public.django_content_type VALUES (6, 'hindsight_memory', 'document');
INSERT INTO public.django_content_type VALUES (7, 'hindsight_memory', 'embeddingspace');
INSERT INTO public.django_content_type VALUES (8, 'hindsight_memory', 'entity');
INSERT INTO public.django_content_type VALUES (9, 'hindsight_memory', 'unitterms');
INSERT INTO public.django_content_type VALUES (10, 'hindsight_memory', 'embedding');
INSERT INTO public.django_content_type VALUES (11, 'hindsight_memory', 'causallink');
INSERT INTO public.django_content_type VALUES (12, 'hindsight_memory', 'mention');
INSERT INTO public.django_content_type VALUES (13, 'hindsight_memory', 'observationhistory');
INSERT INTO public.django_content_type VALUES (14, 'hindsight_memory', 'observationsource');
INSERT INTO public.django_content_type VALUES (15, 'hindsight_memory', 'passage');
INSERT INTO public.django_content_type VALUES (16, 'hindsight_memory', 'scoperevision');
INSERT INTO public.django_content_type VALUES (17, 'hindsight_memory', 'termcount');
INSERT INTO public.django_content_type VALUES (18, 'hindsight_memory', 'asyncoperation');
INSERT INTO public.django_content_type VALUES (19, 'hindsight_memory', 'llmcall');
INSERT INTO public.django_content_type VALUES (20, 'hindsight_memory', 'inflightoperation');
INSERT INTO public.django_content_type VALUES (21, 'hindsight_memory', 'overview');
INSERT INTO public.django_content_type VALUES (22, 'hindsight_consolidation', 'directive');
INSERT INTO public.django_content_type VALUES (23, 'hindsight_consolidation', 'mentalmodel');
INSERT INTO public.django_content_type VALUES (24, 'hindsight_consolidation', 'mentalmodelhistory');
INSERT INTO public.django_content_type VALUES (25, 'hindsight_consolidation', 'stalementalmodel');
INSERT INTO public.django_content_type VALUES (26, 'django_q', 'schedule');
INSERT INTO public.django_content_type VALUES (27, 'django_q', 'task');
INSERT INTO public.django_content_type VALUES (28, 'django_q', 'failure');
INSERT INTO public.django_content_type VALUES (29, 'django_q', 'success');
INSERT INTO public.django_content_type VALUES (30, 'django_q', 'ormq');
INSERT INTO public.django_content_type VALUES (31, 'admin', 'logentry');
INSERT INTO public.django_content_type VALUES (32, 'auth', 'permission');
INSERT INTO public.django_content_type VALUES (33, 'auth', 'group');
INSERT INTO public.django_content_type VALUES (34, 'auth', 'user');
INSERT INTO public.django_content_type VALUES (35, 'contenttypes', 'contenttype');
INSERT INTO public.django_content_type VALUES (36, 'sessions', 'session');
INSERT INTO public.django_migrations VALUES (1, 'contenttypes', '0001_initial', '2026-12-25 19:15:32.997409+00');
INSERT INTO public.django_migrations VALUES (2, 'auth', '0001_initial', '2026-12-25 19:15:33.065086+00');
INSERT INTO public.django_migrations VALUES (3, 'admin', '0001_initial', '2026-12-25 19:15:33.110779+00');
INSERT INTO public.django_migrations VALUES (4, 'admin', '0002_logentry_remove_auto_add', '2026-12-25 19:15:33.126506+00');
INSERT INTO public.django_migrations VALUES (5, 'admin', '0003_logentry_add_action_flag_choices', '2026-12-25 19:15:33.143378+00');
INSERT INTO public.django_migrations VALUES (6, 'contenttypes', '0002_remove_content_type_name', '2026-12-25 19:15:33.174198+00');
INSERT INTO public.django_migrations VALUES (7, 'auth', '0002_alter_permission_name_max_length', '2026-12-25 19:15:33.190217+00');
INSERT INTO public.django_migrations VALUES (8, 'auth', '0003_alter_user_email_max_length', '2026-12-25 19:15:33.203707+00');
INSERT INTO public.django_migrations VALUES (9, 'auth', '0004_alter_user_username_opts', '2026-12-25 19:15:33.213894+00');
INSERT INTO public.django_migrations VALUES (10, 'auth', '0005_alter_user_last_login_null', '2026-12-25 19:15:33.228522+00');
INSERT INTO public.django_migrations VALUES (11, 'auth', '0006_require_contenttypes_0002', '2026-12-25 19:15:33.232707+00');
INSERT INTO public.django_migrations VALUES (12, 'auth', '0007_alter_validators_add_error_messages', '2026-12-25 19:15:33.250646+00');
INSERT INTO public.django_migrations VALUES (13, 'auth', '0008_alter_user_username_max_length', '2026-12-25 19:15:33.270072+00');
INSERT INTO public.django_migrations VALUES (14, 'auth', '0009_alter_user_last_name_max_length', '2026-12-25 19:15:33.285668+00');
INSERT INTO public.django_migrations VALUES (15, 'auth', '0010_alter_group_name_max_length', '2026-12-25 19:15:33.301556+00');
INSERT INTO public.django_migrations VALUES (16, 'auth', '0011_update_proxy_permissions', '2026-12-25 19:15:33.315838+00');
INSERT INTO public.django_migrations VALUES (17, 'auth', '0012_alter_user_first_name_max_length', '2026-12-25 19:15:33.337779+00');
INSERT INTO public.django_migrations VALUES (18, 'django_q', '0001_initial', '2026-12-25 19:15:33.354144+00');
INSERT INTO public.django_migrations VALUES (19, 'django_q', '0002_auto_20150630_1624', '2026-12-25 19:15:33.363608+00');
INSERT INTO public.django_migrations VALUES (20, 'django_q', '0003_auto_20150708_1326', '2026-12-25 19:15:33.376712+00');
INSERT INTO public.django_migrations VALUES (21, 'django_q', '0004_auto_20150710_1043', '2026-12-25 19:15:33.382483+00');
INSERT INTO public.django_migrations VALUES (22, 'django_q', '0005_auto_20150718_1506', '2026-12-25 19:15:33.390817+00');
INSERT INTO public.django_migrations VALUES (23, 'django_q', '0006_auto_20150805_1817', '2026-12-25 19:15:33.397156+00');
INSERT INTO public.django_migrations VALUES (24, 'django_q', '0007_ormq', '2026-12-25 19:15:33.401252+00');
INSERT INTO public.django_migrations VALUES (25, 'django_q', '0008_auto_20160224_1026', '2026-12-25 19:15:33.40548+00');
INSERT INTO public.django_migrations VALUES (26, 'django_q', '0009_auto_20171009_0915', '2026-12-25 19:15:33.41124+00');
INSERT INTO public.django_migrations VALUES (27, 'django_q', '0010_auto_20200610_0856', '2026-12-25 19:15:33.422239+00');
INSERT INTO public.django_migrations VALUES (28, 'django_q', '0011_auto_20200628_1055', '2026-12-25 19:15:33.429499+00');
INSERT INTO public.django_migrations VALUES (29, 'django_q', '0012_auto_20200702_1608', '2026-12-25 19:15:33.438844+00');
INSERT INTO public.django_migrations VALUES (30, 'django_q', '0013_task_attempt_count', '2026-12-25 19:15:33.449214+00');
INSERT INTO public.django_migrations VALUES (31, 'django_q', '0014_schedule_cluster', '2026-12-25 19:15:33.45389+00');
INSERT INTO public.django_migrations VALUES (32, 'django_q', '0015_alter_schedule_schedule_type', '2026-12-25 19:15:33.458296+00');
INSERT INTO public.django_migrations VALUES (33, 'django_q', '0016_schedule_intended_date_kwarg', '2026-12-25 19:15:33.463788+00');
INSERT INTO public.django_migrations VALUES (34, 'django_q', '0017_task_cluster_alter', '2026-12-25 19:15:33.470831+00');
INSERT INTO public.django_migrations VALUES (35, 'django_q', '0018_task_success_index', '2026-12-25 19:15:33.477937+00');
INSERT INTO public.django_migrations VALUES (36, 'django_q', '0019_alter_task_options_alter_ormq_key_alter_ormq_lock_and_more', '2026-12-25 19:15:33.51042+00');
INSERT INTO public.django_migrations VALUES (37, 'hindsight_memory', '0001_initial', '2026-12-25 19:15:34.264331+00');
INSERT INTO public.django_migrations VALUES (38, 'hindsight_consolidation', '0001_initial', '2026-12-25 19:15:34.331359+00');
INSERT INTO public.django_migrations VALUES (39, 'hindsight_consolidation', '0002_rules', '2026-12-25 19:15:34.344821+00');
INSERT INTO public.django_migrations VALUES (40, 'hindsight_consolidation', '0003_admin_pages', '2026-12-25 19:15:34.347138+00');
INSERT INTO public.django_migrations VALUES (41, 'hindsight_memory', '0002_rules', '2026-12-25 19:15:34.380819+00');
INSERT INTO public.django_migrations VALUES (42, 'hindsight_memory', '0003_ledger', '2026-12-25 19:15:34.396736+00');
INSERT INTO public.django_migrations VALUES (43, 'hindsight_memory', '0004_admin_pages', '2026-12-25 19:15:34.436165+00');
INSERT INTO public.django_migrations VALUES (44, 'hindsight_memory', '0005_token_signs', '2026-12-25 19:15:34.462562+00');
INSERT INTO public.django_migrations VALUES (45, 'hindsight_memory', '0006_admin_indexes', '2026-12-25 19:15:34.504075+00');
INSERT INTO public.django_migrations VALUES (46, 'hindsight_server', '0001_initial', '2026-12-25 19:15:34.512857+00');
INSERT INTO public.django_migrations VALUES (47, 'sessions', '0001_initial', '2026-12-25 19:15:34.52094+00');
INSERT INTO public.django_q_ormq VALUES (1, 'default', 'gAWVFAEAAAAAAAB9lCiMAmlklIwgZjZmMDAyNzBlYjBiNGRjYjgzMDJhY2UzYTdkMTNiM2aUjARuYW1llIwXbGFjdG9zZS1pb3dhLXNvbGFyLWtpbmeUjARmdW5jlIwdbWVtb3J5Lm9wZXJhdGlvbnMucnVubmVyLndvcmuUjARhcmdzlCmMBHNhdmWUiYwEc3luY5SJjAd0aW1lb3V0lE0mB4wLYWNrX2ZhaWx1cmWUiIwGa3dhcmdzlH2UjAdzdGFydGVklIwIZGF0ZXRpbWWUjAhkYXRldGltZZSTlEMKB-oMGRMPJQR3nJRoD4wIdGltZXpvbmWUk5RoD4wJdGltZWRlbHRhlJOUSwBLAEsAh5RSlIWUUpSGlFKUdS4:1xhAlN:7VOY3iZiW7RzbmA1nHyXSOz4ZUHwXJfJATlW-xjdiRs', '2026-12-25 19:15:37.293082+00');
INSERT INTO public.django_q_ormq VALUES (2, 'default', 'gAWVFgEAAAAAAAB9lCiMAmlklIwgMjM2MTk4OTc5MjY3NGFjZGI5OTQyYWY4NjgwYWZlYTGUjARuYW1llIwZZm91cnRlZW4ta2luZy16dWx1LWVsZXZlbpSMBGZ1bmOUjB1tZW1vcnkub3BlcmF0aW9ucy5ydW5uZXIud29ya5SMBGFyZ3OUKYwEc2F2ZZSJjARzeW5jlImMB3RpbWVvdXSUTSYHjAthY2tfZmFpbHVyZZSIjAZrd2FyZ3OUfZSMB3N0YXJ0ZWSUjAhkYXRldGltZZSMCGRhdGV0aW1llJOUQwoH6gwZEw8lBzlDlGgPjAh0aW1lem9uZZSTlGgPjAl0aW1lZGVsdGGUk5RLAEsASwCHlFKUhZRSlIaUUpR1Lg:1xhAlN:99SqOOT3-GNczvo995prmVYp6jS41nGztMW05sbRxQA', '2026-12-25 19:15:37.4736+00');
INSERT INTO public.django_q_ormq VALUES (3, 'default', 'gAWVGAEAAAAAAAB9lCiMAmlklIwgZWUxMWUwZGJkNTg0NGZmYzk5NTA2OTJlZThjNDNmMTeUjARuYW1llIwbc2hhZGUtdHdlbHZlLW1pc3NvdXJpLWFscGhhlIwEZnVuY5SMHW1lbW9yeS5vcGVyYXRpb25zLnJ1bm5lci53b3JrlIwEYXJnc5QpjARzYXZllImMBHN5bmOUiYwHdGltZW91dJRNJgeMC2Fja19mYWlsdXJllIiMBmt3YXJnc5R9lIwHc3RhcnRlZJSMCGRhdGV0aW1llIwIZGF0ZXRpbWWUk5RDCgfqDBkTDyUKl9aUaA-MCHRpbWV6b25llJOUaA-MCXRpbWVkZWx0YZSTlEsASwBLAIeUUpSFlFKUhpRSlHUu:1xhAlN:kbUAPFGUzrAZIN_My6KhIKxP2SRjxXFrDLw_8WCy0cc', '2026-12-25 19:15:37.694428+00');
INSERT INTO public.django_q_schedule VALUES (1, 'memory.operations.tick.tick', NULL, NULL, NULL, 'I', -1, '2026-12-25 19:15:34.571597+00', NULL, 'Hindsight tick', 1, NULL, NULL, NULL);
INSERT INTO public.hindsight_bank VALUES ('harbour', '', 'Run the harbour office.', '', '', 'facts', true, 3, 3, 3, NULL, '2026-12-25 19:15:36.275595+00', '2026-12-25 19:15:36.276716+00');
INSERT INTO public.hindsight_bank_counter VALUES ('harbour', 6, 6, 31);
INSERT INTO public.hindsight_directive VALUES ('25508d56-a2f6-415a-810f-e689a978bf63', 'Brief', 'Answer in one line.', 0, true, '{}', '2026-12-25 19:15:37.463212+00', '2026-12-25 19:15:37.463226+00', 'harbour');
INSERT INTO public.hindsight_document VALUES (1, 'a', '{ferry}', '2026-12-25 19:15:36.280115+00', '2026-12-25 19:15:37.271171+00', '2026-12-25 19:15:37.271171+00', 'harbour');
INSERT INTO public.hindsight_document VALUES (2, 'b', '{ferry}', '2026-12-25 19:15:37.296148+00', '2026-12-25 19:15:37.308862+00', '2026-12-25 19:15:37.308862+00', 'harbour');
INSERT INTO public.hindsight_document VALUES (3, 'chat', '{}', '2026-12-25 19:15:37.328204+00', '2026-12-25 19:15:37.340514+00', '2026-12-25 19:15:37.340514+00', 'harbour');
INSERT INTO public.hindsight_document VALUES (4, 'fuel', '{}', '2026-12-25 19:15:37.354804+00', '2026-12-25 19:15:37.37218+00', '2026-12-25 19:15:37.37218+00', 'harbour');
INSERT INTO public.hindsight_embedding VALUES ('[0.05911255,0.0040359497,0.052215576,-0.009292603,0.04486084,0.07092285,-0.0064849854,0.042999268,-0.07678223,-0.059387207,-0.025100708,0.0064926147,-0.031341553,0.006412506,-0.04727173,-0.018707275,-0.060668945,-0.021438599,-0.05770874,-0.027420044,0.027038574,0.024246216,-0.020339966,-0.07067871,0.037506104,0.013153076,0.036376953,-0.018295288,0.0014781952,-0.068847656,-0.05480957,0.010871887,-0.140625,0.01979065,0.036468506,0.09686279,0.010223389,-0.026809692,6.186962e-05,0.0058784485,0.083496094,-0.015426636,0.014839172,0.039215088,-0.0037899017,0.012870789,0.07006836,-0.03302002,-0.0047340393,0.059173584,-0.009719849,-0.013954163,-0.005378723,0.040924072,-0.019882202,-0.06185913,0.020584106,-0.059906006,-0.012130737,0.0024719238,0.04397583,0.05493164,-0.056365967,-0.00039839745,-0.029876709,-0.01802063,-0.022735596,-0.060546875,-0.034606934,-0.016616821,0.08178711,0.0050315857,-0.050109863,-0.07409668,0.035491943,-0.04272461,0.008049011,-0.02671814,-0.060333252,0.017868042,0.0016784668,0.026062012,-0.021057129,0.070617676,0.007835388,-0.022537231,0.025375366,0.032196045,-0.012908936,0.10040283,0.018630981,0.010574341,-0.005706787,0.046661377,-0.08190918,0.0033817291,-0.04324341,0.05429077,0.0006661415,0.039031982,0.052703857,0.064331055,-0.060272217,0.02293396,0.002357483,-0.009101868,0.03262329,0.015472412,-0.039886475,-0.089904785,0.023376465,0.003604889,-0.01600647,-0.008544922,-0.037719727,-0.035980225,-0.06970215,-0.015357971,0.027038574,0.04736328,0.04534912,0.016494751,0.06188965,0.007972717,-0.054840088,0.0970459,0.028411865,-0,-0.084228516,-0.0018644333,-0.0010490417,-0.013900757,0.10168457,-0.046813965,-0.07232666,0.08337402,-0.03152466,-0.05102539,-0.12634277,-0.059326172,-0.04434204,-0.11920166,-0.01638794,-0.08843994,0.06951904,-0.0008378029,-0.042175293,-0.114746094,0.056854248,0.030914307,-0.014701843,-0.066467285,-0.06781006,0.0018548965,-0.07409668,0.04156494,0.032470703,0.028839111,-0.04852295,0.022079468,0.0028209686,-0.00024318695,0.059417725,0.009719849,-0.0039253235,-0.0127334595,-0.047821045,-0.044128418,-0.05343628,-0.05895996,-0.05596924,0.045837402,0.01638794,-0.03729248,0.058166504,-0.05102539,0.04034424,0.023803711,0.039489746,-0.038085938,0.024551392,0.061462402,-0.011627197,-0.07775879,-0.015510559,0.03326416,-0.027618408,0.02381897,0.06982422,0.0051193237,0.056365967,-0.006149292,0.061920166,0.018203735,0.04498291,-0.052734375,0.020385742,0.005836487,-0.004257202,0.0026283264,0.031799316,-0.01272583,0.066101074,0.09008789,0.019180298,-0.04373169,0.11004639,0.011436462,0.0028457642,0.09259033,-0.045837402,0.027618408,0.1282959,-0.07305908,0.017974854,-0.07952881,-0.052764893,-0.0056037903,-0.0003683567,0.033843994,-0.029876709,-0.06530762,-0.0340271,0,0.02909851,-0.014656067,-0.005630493,-0.059814453,-0.047912598,-0.0043792725,0.10974121,0.034851074,-0.04534912,0.031982422,-0.121032715,-0.056671143,0.086242676,0.007396698,-0.021392822,-0.031173706,0.109436035,0.020050049,0.0395813,0.025039673,0.03527832,0.0042495728,-0.0713501,0.07763672,0.003314972,-0.03778076,0.09259033,-0.028137207,-0.0007200241,-0.029449463,0.042297363,-0.05239868,0.03555298,0.047088623,-0.105529785,0.06903076,0.050048828,0.071899414,0.022476196,0.045043945,0.06793213,-0.14147949,0.04977417,0.008865356,-0.006286621,0.061676025,-0.027420044,0.099975586,-0.051330566,0.111083984,0.10876465,0.015182495,0.017852783,0.012336731,0.048461914,0.051757812,-0.025375366,-0.015716553,-0.011795044,0.0054740906,0.04058838,0.012123108,-0.019622803,-0.0075950623,0.018615723,-0.016906738,0.01977539,0.004547119,-0.11407471,-0.11437988,-0.038635254,-0.014518738,-0.11077881,-0.072631836,-0.051086426,-0.05343628,-0.00020182133,0.036346436,0.055633545,-0.009880066,-0.045562744,-0.0647583,-0.011558533,0.00141716,0.021148682,-0.08654785,0.15991211,-0.019561768,0.10266113,0.0023670197,0.09289551,0.044403076,-0.0075187683,-0.011924744,-0.054138184,-0,0.032043457,-0.019180298,0.067871094,-0.036254883,-0.024673462,-0.014793396,0.12670898,0.099731445,-0.049316406,0.07110596,0.06842041,-0.032440186,-0.028915405,-0.006793976,0.030471802,-0.010185242,0.045196533,-0.060760498,0.008674622,-0.041381836,-0.062805176,-0.013153076,0.014625549,-0.0018234253,-0.027694702,-0.021026611,-0.008743286,0.030838013,0.046020508,-0.10998535,0.08654785,0.023071289,-0.06439209,-0.025817871,-0.061706543,0.024108887,0.05432129,0.018035889,0.054595947,0.009300232,0.012893677,0.09020996,-0.052124023,0.047546387,-0.02545166,0.032226562,0.005016327,0.08093262,-0.010894775,-0.03781128,0.06213379,0.025238037,-0.01776123,0.047180176,-0.017196655,-0.04824829,0.029922485,-0.011413574,-0.08312988,0.09869385,0.06817627,0.12310791,0.00333786,-0.012168884]', 1, 'e2d9544a-3331-4ec1-ba6c-b84defe52262', '\xf20194e83eb6487c30251b6c7cb713a66910ce0f28126416a3f25951a74cff6adf257b4c810f33f4d7748d2a1dd575debeba14e933bef4982b6ddf514c6177771982ab1c1412e84dc532ca74a345bc02912dff4ab11a6af82bdea3db5fd320876d040f81d5b6920c87f2f3340b7307f56100dc1dbe0f92f8ad3f9068d72b4dbcd7b57d95710f1bf82760b3db1e90b01c');
INSERT INTO public.hindsight_embedding VALUES ('[0.05911255,0.0040359497,0.052215576,-0.009292603,0.04486084,0.07092285,-0.0064849854,0.042999268,-0.07678223,-0.059387207,-0.025100708,0.0064926147,-0.031341553,0.006412506,-0.04727173,-0.018707275,-0.060668945,-0.021438599,-0.05770874,-0.027420044,0.027038574,0.024246216,-0.020339966,-0.07067871,0.037506104,0.013153076,0.036376953,-0.018295288,0.0014781952,-0.068847656,-0.05480957,0.010871887,-0.140625,0.01979065,0.036468506,0.09686279,0.010223389,-0.026809692,6.186962e-05,0.0058784485,0.083496094,-0.015426636,0.014839172,0.039215088,-0.0037899017,0.012870789,0.07006836,-0.03302002,-0.0047340393,0.059173584,-0.009719849,-0.013954163,-0.005378723,0.040924072,-0.019882202,-0.06185913,0.020584106,-0.059906006,-0.012130737,0.0024719238,0.04397583,0.05493164,-0.056365967,-0.00039839745,-0.029876709,-0.01802063,-0.022735596,-0.060546875,-0.034606934,-0.016616821,0.08178711,0.0050315857,-0.050109863,-0.07409668,0.035491943,-0.04272461,0.008049011,-0.02671814,-0.060333252,0.017868042,0.0016784668,0.026062012,-0.021057129,0.070617676,0.007835388,-0.022537231,0.025375366,0.032196045,-0.012908936,0.10040283,0.018630981,0.010574341,-0.005706787,0.046661377,-0.08190918,0.0033817291,-0.04324341,0.05429077,0.0006661415,0.039031982,0.052703857,0.064331055,-0.060272217,0.02293396,0.002357483,-0.009101868,0.03262329,0.015472412,-0.039886475,-0.089904785,0.023376465,0.003604889,-0.01600647,-0.008544922,-0.037719727,-0.035980225,-0.06970215,-0.015357971,0.027038574,0.04736328,0.04534912,0.016494751,0.06188965,0.007972717,-0.054840088,0.0970459,0.028411865,-0,-0.084228516,-0.0018644333,-0.0010490417,-0.013900757,0.10168457,-0.046813965,-0.07232666,0.08337402,-0.03152466,-0.05102539,-0.12634277,-0.059326172,-0.04434204,-0.11920166,-0.01638794,-0.08843994,0.06951904,-0.0008378029,-0.042175293,-0.114746094,0.056854248,0.030914307,-0.014701843,-0.066467285,-0.06781006,0.0018548965,-0.07409668,0.04156494,0.032470703,0.028839111,-0.04852295,0.022079468,0.0028209686,-0.00024318695,0.059417725,0.009719849,-0.0039253235,-0.0127334595,-0.047821045,-0.044128418,-0.05343628,-0.05895996,-0.05596924,0.045837402,0.01638794,-0.03729248,0.058166504,-0.05102539,0.04034424,0.023803711,0.039489746,-0.038085938,0.024551392,0.061462402,-0.011627197,-0.07775879,-0.015510559,0.03326416,-0.027618408,0.02381897,0.06982422,0.0051193237,0.056365967,-0.006149292,0.061920166,0.018203735,0.04498291,-0.052734375,0.020385742,0.005836487,-0.004257202,0.0026283264,0.031799316,-0.01272583,0.066101074,0.09008789,0.019180298,-0.04373169,0.11004639,0.011436462,0.0028457642,0.09259033,-0.045837402,0.027618408,0.1282959,-0.07305908,0.017974854,-0.07952881,-0.052764893,-0.0056037903,-0.0003683567,0.033843994,-0.029876709,-0.06530762,-0.0340271,0,0.02909851,-0.014656067,-0.005630493,-0.059814453,-0.047912598,-0.0043792725,0.10974121,0.034851074,-0.04534912,0.031982422,-0.121032715,-0.056671143,0.086242676,0.007396698,-0.021392822,-0.031173706,0.109436035,0.020050049,0.0395813,0.025039673,0.03527832,0.0042495728,-0.0713501,0.07763672,0.003314972,-0.03778076,0.09259033,-0.028137207,-0.0007200241,-0.029449463,0.042297363,-0.05239868,0.03555298,0.047088623,-0.105529785,0.06903076,0.050048828,0.071899414,0.022476196,0.045043945,0.06793213,-0.14147949,0.04977417,0.008865356,-0.006286621,0.061676025,-0.027420044,0.099975586,-0.051330566,0.111083984,0.10876465,0.015182495,0.017852783,0.012336731,0.048461914,0.051757812,-0.025375366,-0.015716553,-0.011795044,0.0054740906,0.04058838,0.012123108,-0.019622803,-0.0075950623,0.018615723,-0.016906738,0.01977539,0.004547119,-0.11407471,-0.11437988,-0.038635254,-0.014518738,-0.11077881,-0.072631836,-0.051086426,-0.05343628,-0.00020182133,0.036346436,0.055633545,-0.009880066,-0.045562744,-0.0647583,-0.011558533,0.00141716,0.021148682,-0.08654785,0.15991211,-0.019561768,0.10266113,0.0023670197,0.09289551,0.044403076,-0.0075187683,-0.011924744,-0.054138184,-0,0.032043457,-0.019180298,0.067871094,-0.036254883,-0.024673462,-0.014793396,0.12670898,0.099731445,-0.049316406,0.07110596,0.06842041,-0.032440186,-0.028915405,-0.006793976,0.030471802,-0.010185242,0.045196533,-0.060760498,0.008674622,-0.041381836,-0.062805176,-0.013153076,0.014625549,-0.0018234253,-0.027694702,-0.021026611,-0.008743286,0.030838013,0.046020508,-0.10998535,0.08654785,0.023071289,-0.06439209,-0.025817871,-0.061706543,0.024108887,0.05432129,0.018035889,0.054595947,0.009300232,0.012893677,0.09020996,-0.052124023,0.047546387,-0.02545166,0.032226562,0.005016327,0.08093262,-0.010894775,-0.03781128,0.06213379,0.025238037,-0.01776123,0.047180176,-0.017196655,-0.04824829,0.029922485,-0.011413574,-0.08312988,0.09869385,0.06817627,0.12310791,0.00333786,-0.012168884]', 1, '40d0dcc8-caf9-4a5a-ae52-881f8234e267', '\xf20194e83eb6487c30251b6c7cb713a66910ce0f28126416a3f25951a74cff6adf257b4c810f33f4d7748d2a1dd575debeba14e933bef4982b6ddf514c6177771982ab1c1412e84dc532ca74a345bc02912dff4ab11a6af82bdea3db5fd320876d040f81d5b6920c87f2f3340b7307f56100dc1dbe0f92f8ad3f9068d72b4dbcd7b57d95710f1bf82760b3db1e90b01c');
INSERT INTO public.hindsight_embedding VALUES ('[-0.030349731,0.11730957,-0.011161804,0.023986816,-0.008506775,0.061523438,0.018325806,0.042785645,-0.029937744,0.013587952,-0.08538818,-0.12371826,-0.02166748,-0.029296875,-0.011154175,-0.011039734,-0.035827637,-0.008903503,0.028839111,-0.027679443,-0.0546875,0.0440979,-0.046905518,-0.030303955,-0.030288696,-0.055999756,-0.028793335,0.006210327,-0.0011348724,-0.09472656,-0.059509277,0.09564209,-0.03479004,-0.01586914,0.00048971176,0.11071777,0.0847168,-0.05633545,0.06713867,0.024108887,0.029693604,0.033477783,-0.013618469,-0.020080566,0.04699707,0.026397705,-0.012290955,-0.054656982,-0.006378174,0.01335907,-0.081970215,0.028381348,0.05822754,-0.023025513,-0.008888245,-0.07946777,0.019989014,0.024475098,0.028076172,0.045318604,0.054595947,-1.9133091e-05,-0.038909912,0.0519104,-0.06762695,-0.0848999,-0.054656982,0.05496216,-0.064575195,-0.0011234283,0.039764404,-0.04309082,-0.0040740967,0.012924194,-0.0041389465,0.013259888,-0.015899658,-0.047546387,-0.03643799,-0.020736694,-0.010482788,0.0020713806,0.046539307,-0.055999756,-0.026931763,0.024383545,0.037200928,-0.029159546,0.029190063,0.028381348,0.011909485,-0.051208496,-0.068603516,0.10406494,0.008766174,-0.002670288,-0.016952515,0.0440979,-0.001493454,0.08917236,-0.015113831,-0.0032539368,-0.11450195,0.039642334,-0.045715332,0.00015676022,0.03378296,-0.05697632,0.0062942505,-0.06225586,-0.052246094,-0.072753906,-0.029251099,-0.051483154,-0.089660645,0.011787415,-0.027374268,-0.0072021484,0.02784729,0.043029785,0.012916565,-0.00014925003,0.034118652,0.036865234,-0.07421875,-0.023361206,0.061828613,-0,-0.04837036,-0.054534912,0.04650879,0.03564453,0.089660645,-0.097717285,-0.034851074,-0.05407715,-0.06329346,-0.0340271,-0.015083313,-0.016342163,-0.06915283,-0.062042236,-0.0022506714,-0.06561279,-0.015007019,-0.08630371,-0.09631348,-0.03479004,-0.0052986145,0.00680542,-0.0368042,-0.001953125,0.022262573,0.057495117,0.0982666,-0.05026245,-0.056121826,0.083740234,0.064331055,-0.037597656,-0.060943604,-8.273125e-05,-0.08129883,-0.041381836,1.0192394e-05,-0.0011415482,-0.109313965,0.053253174,-0.028198242,-0.022003174,-0.064086914,0.017150879,-0.03387451,-0.035827637,0.036956787,0.045410156,0.09222412,0.03945923,0.0019702911,0.035217285,-0.062927246,-0.006340027,0.012321472,0.020599365,-0.011795044,-0.009124756,0.072143555,0.03213501,0.0056877136,-0.110839844,0.022155762,-0.04727173,-0.030563354,-0.024993896,-0.008583069,-0.10192871,0.02532959,-0.036254883,-0.05340576,-0.039276123,0.05419922,0.058654785,0.011154175,0.045776367,0.008857727,0.055358887,-0.06329346,0.034973145,-0.07446289,0.055999756,0.03074646,0.040527344,0.04748535,-0.03036499,0.0769043,-0.040222168,-0.03781128,0.06951904,-0.005432129,0.06829834,0.031555176,-0.08276367,-0.018371582,0,0.0625,0.07733154,-0.05984497,-0.01586914,-0.07946777,0.025619507,0.12695312,0.033447266,0.04321289,0.048034668,-0.074157715,0.028396606,0.082458496,0.01576233,-0.09954834,-0.014434814,0.049621582,-0.015380859,0.061065674,-0.0008401871,0.070007324,-0.0003836155,-0.04107666,0.021133423,-0.018554688,0.037841797,-0.0028762817,0.01058197,-0.1204834,0.020843506,0.013946533,-0.08276367,-0.0027694702,0.08520508,-0.056732178,0.005744934,0.091430664,0.05895996,-0.07672119,0.06149292,-0.046447754,0.03250122,-0.056396484,0.074157715,-0.03378296,-0.05291748,-0.023223877,0.07489014,-0.0023517609,0.03286743,0.004535675,0.0015993118,0.034576416,-0.047607422,0.04260254,0.021316528,-0.039489746,-0.032470703,-0.03225708,0.03768921,0.11187744,-0.019714355,0.043640137,0.040100098,0.10662842,0.04019165,-0.036254883,-0.022415161,0.026062012,-0.008544922,-0.03704834,-0.032104492,-0.06506348,0.06665039,0.01461792,0.0052757263,-0.025375366,0.016967773,0.014968872,-0.019958496,-0.111450195,-0.046875,-0.032348633,-0.025772095,0.043792725,0.019332886,0.12194824,0.008270264,0.065979004,-0.04168701,0.0519104,0.078186035,0.044189453,-0.015930176,0.05569458,-0,0.03967285,-0.034118652,-0.08477783,0.105285645,-0.037200928,-0.101501465,-0.038208008,0.004508972,-0.01247406,-0.02130127,0.060791016,0.024749756,0.028015137,-0.029052734,0.1505127,0.055786133,-0.04083252,-0.01927185,-0.050842285,-0.02166748,0.037628174,0.08325195,0.020629883,-0.042816162,-0.037231445,0.07562256,0.010772705,0.06298828,0.06317139,0.023086548,0.013198853,0.012748718,-0.027053833,-0.011505127,-0.03488159,0.046875,-0.13208008,0.05279541,0.020935059,0.034332275,0.029937744,0.0037879944,0.06414795,0.009552002,-0.0309906,0.1138916,-0.017684937,0.032440186,-0.0024700165,-0.08721924,-0.026184082,0.038757324,0.058380127,0.10620117,0.03677368,0.15539551,-0.032440186,0.027236938,-0.03643799,-0.005004883,-0.010116577,0.0059814453,-0.011726379,-0.018997192]', 1, '23a74650-1e96-4cae-9380-5b645d1b114a', '\x43098111bacc1cf932e98674f8248f51333881e70d47f3f804555e72e7b82b7449714e435e2a1bdeb14b1f5c16255501674810299a4fa6d992742e86c7288af7300282ee59a9f73a04f5b842539cfe46dd7197098c401bba917b1c5b37f72fcff44374093b7ac8ee060861445c3015b1387080a60d176f3a29db7778c20ebf565d07f61ac4758afab7ae2f7915b53fd45d03a4293ac6daf45ed9668518ee4799ba151de6cd827d7bcafd77fad2f96913cd03d0fadbc836fe93035e7cb7a43f705d442cb9170cce9b0359eed641281ed758240d66090957a205dc7bf2dffcec5459594adbc8060e3a90febe7716368d47544f7c95976ccad900d9f664522815972a3a19661911d4b22adde678e66ced04dd016b9fc9c66bbe90fffefd54bc3d7ff3ca64115cec5ad98e7027c6504892b7682005e65c11ddb2a0f5a65edb0ce117cd11fb5fd9f56bb2d0371cfd35e42f66d45024195d9cd8fe13216665556801b338400ae60513f072eed97b7ec6dd38f64d19cb1ac65d227a91e30e7bd5edbd47e4040a4b1bfeb078c3b2e4f7a5e2d2e37842cd6d0108f23426fc72c2f7f9397ec97b548b94750bb4f17b00db93908727');
INSERT INTO public.hindsight_embedding VALUES ('[-0.17004395,-0.0010166168,-0.014411926,0.024642944,-0.011436462,-0.011100769,-0.06561279,-0.05050659,-0.062286377,0.00034308434,0.033233643,0.08746338,0.024749756,-0.03326416,-0.0670166,0.051940918,0.0020217896,-0.11816406,-0.030181885,0.012107849,-0.05368042,0.04537964,-0.044891357,0.081848145,-0.010177612,0.034820557,-0.09698486,0.0056495667,0.023651123,0.004058838,-0.022094727,0.041259766,0.0035762787,-0.03540039,0.042297363,0.12915039,0.049987793,-0.05319214,-0.006504059,-0.0064888,0.01576233,-0.07342529,0.0025234222,0.06451416,0.041870117,0.06750488,-0.005302429,-0.062805176,0.007045746,0.03842163,-0.022720337,-0.032196045,0.024536133,-0.023590088,-0.05255127,0.052093506,0.03869629,0.031021118,0.006477356,0.0016231537,0.019256592,-0.020233154,-0.047424316,0.045654297,0.060180664,0.06335449,-0.018478394,-0.1529541,-0.035491943,-0.040039062,0.08306885,-0.03894043,0.044891357,-0.014419556,0.014137268,0.07324219,0.06951904,-0.022506714,0.08496094,-0.06561279,-0.021713257,-0.10437012,-0.008087158,0.055023193,-0.10101318,0.049560547,-0.026657104,0.0028209686,-0.029418945,0.004245758,0.05532837,0.021621704,-0.0413208,0.13513184,-0.08581543,0.042266846,-0.011558533,0.032836914,0.003835678,0.05065918,-0.016662598,0.074157715,0.019699097,-0.018310547,-0.034423828,-0.024459839,-0.056121826,-0.015266418,-0.041381836,-0.056793213,0.004070282,-0.061431885,0.038146973,-0.0051612854,-0.04284668,-0.0115356445,-0.03265381,-0.050842285,-0.016448975,-0.0501709,0.11340332,0.04937744,0.0007276535,-0.060546875,-0.1027832,-0.017425537,0.037628174,-0,0.032318115,-0.091552734,0.06414795,0.06933594,-0.016082764,0.031051636,-0.013038635,0.024505615,0.022247314,0.05984497,0.02015686,0.010810852,0.0037498474,-0.13952637,0.0028705597,-0.15734863,-0.0006532669,-0.0024204254,-0.0031909943,0.0064582825,0.041900635,-0.06707764,-0.09259033,0.0259552,0.10168457,0.050323486,0.04156494,-0.030822754,0.06402588,0.076660156,0.07067871,0.045806885,-0.024169922,-0.013771057,-0.08843994,-0.06866455,-0.04699707,-0.059143066,-0.124572754,-0.008758545,0.08227539,0.0023269653,-0.061279297,0.025146484,0.041290283,-0.07879639,0.023468018,0.03845215,0.08343506,-0.02848816,0.016235352,0.020385742,-0.0129852295,0.030075073,0.060668945,-0.014625549,-0.0021629333,-0.008972168,0.025482178,0.03289795,0.03955078,0.027450562,0.046051025,0.007987976,0.009902954,-0.09161377,0.017745972,0.022842407,-0.04486084,0.014167786,0.02204895,-0.013595581,-0.028305054,-0.036224365,-0.056762695,0.034606934,0.055511475,-0.014198303,-0.046691895,0.018157959,-0.017303467,0.055511475,0.112854004,0.09088135,0.032592773,-0.032196045,0.05267334,0.013671875,0.009513855,0.0019035339,-0.06512451,0.0036582947,0.004005432,-0.004360199,-0.041137695,0,0.046966553,0.053375244,-0.05142212,-0.01272583,-0.0020160675,-0.017623901,0.008529663,0.02217102,-0.019622803,0.029800415,0.00073575974,0.0035190582,0.0012779236,0.07556152,0.002155304,0.035614014,-0.070251465,-0.11175537,-0.047973633,0.08544922,0.10028076,0.002111435,-0.029403687,0.10913086,-0.031433105,0.055664062,-0.02835083,-0.01663208,0.0126571655,0.029373169,-0.11236572,-0.09564209,0.0062179565,0.11450195,-0.03604126,0.024017334,0.07849121,0.02885437,0.01663208,-0.042510986,0.016174316,0.032470703,-0.060668945,0.003921509,-0.038909912,-0.07702637,0.011421204,-0.07116699,0.05331421,0.0059547424,-0.030853271,0.0066375732,-0.010971069,0.025039673,-0.009338379,-0.0052337646,0.045196533,-0.048187256,-0.04824829,0.026550293,0.013961792,0.04144287,0.048828125,-0.031433105,0.0037288666,0.030822754,0.07678223,-0.02708435,-0.0029640198,-0.037109375,0.06628418,0.051940918,-0.05230713,0.027526855,-0.037109375,0.01361084,0.027877808,0.021865845,0.038513184,0.04547119,-0.009994507,0.014320374,0.0030097961,0.08282471,-0.046936035,-0.019943237,0.05102539,-0.0017375946,0.025253296,-0.06390381,-0.0395813,-0.013694763,-0.052825928,0.037719727,0.07537842,-0,-0.019195557,0.1295166,-0.003929138,0.021453857,0.072387695,-0.009025574,0.030563354,0.017120361,-0.004055023,-0.024658203,-0.010383606,-0.005859375,0.018569946,0.004081726,0.038238525,0.015930176,-0.091918945,-0.07141113,-0.040100098,-0.14855957,-0.022888184,0.02973938,0.07598877,-0.009262085,-0.05899048,-0.04360962,-0.107055664,0.021575928,0.06518555,0.019332886,-0.030426025,-0.007911682,-0.002708435,-0.11553955,0.021209717,0.020996094,-0.062469482,0.009140015,-0.03805542,0.0635376,0.05316162,0.046325684,-0.04840088,0.025924683,0.08917236,0.021102905,-0.060455322,-0.0067329407,-0.032348633,-0.061950684,0.039001465,-0.023117065,0.03894043,0.10852051,-0.00415802,0.031585693,-0.025039673,-0.0871582,0.004875183,0.1038208,-0.043914795,-0.017211914,-0.0071907043,0.023147583]', 1, 'b81e3c12-5669-4cc2-8b12-0cd8bd302059', '\x0641b721b87e6566d2731625f73e0041b44aadc78099f6ff2298b6cbc2a61a7ddc43f09fd17d598e5edb079fa5ad8c385cf9155eb9d6d1a942db2465568ae9a0adf8d8ec019abd338756fb418e4f1958cea097b8279fb73e4f260f0d01cd7d36323c9540719cdda8e1fab4f5ce1171c7b5f0d9ef14d0b78bb0d5bb96f1413f505fd08d9e2993da867b56464881ddacf20876a38c813a885acebe557525d096c71260aaee9489be2e1fb972bee1b2b96c29e746a6df065bb6fb3b227110c00a1d6c7e31ec7f1d61e8ef9e117405d087d792f038ef8aad9e2e1739e79479d5b5603843c7f6be0c5436ddf3063037f00c393c782de5162c6892e4be956536005ef137fe79ef01cb96bc745b7baedbbc1d64eacbceb6d607fc065cbb025007d81f183c7005857f39cad0c6ba95b5a7004ae713e869ef5189963cbeb9b7ac79b8116c6c47deb6d60ed206fd6b221115d83b35');
INSERT INTO public.hindsight_embedding VALUES ('[0.033233643,-0.043945312,-0.06549072,0.019256592,0.08306885,0.0046043396,-0.032104492,0.05419922,0.016326904,-0.05645752,-0.032836914,-0.11315918,-0.06549072,0.03289795,0.013137817,-0.07281494,-0.018295288,-0.049835205,-0.007987976,-0.03387451,0.04626465,-0.03677368,0.032470703,0.03933716,0.03543091,-0.008583069,0.010749817,-0.040222168,0.0057678223,-0.023468018,-0.0043945312,0.053497314,-0.08758545,-0.059814453,0.04623413,-0.07196045,0.004508972,0.02859497,-0.07305908,0.040863037,0.017440796,-0.044128418,-0.047210693,-0.05633545,0.030914307,0.074279785,-0.026809692,0.009567261,0.041625977,-0.06341553,0.00020992756,-0.0127334595,-0.054229736,-0.032562256,0.02331543,-0.14343262,0.06500244,0.04019165,-0.012832642,0.10864258,-0.06854248,0.061462402,-0.02154541,-0.015296936,0.057556152,-0.04525757,-0.085998535,-0.05999756,-0.044036865,0.09515381,-0.01361084,-0.08679199,0.045410156,-0.054870605,-0.012832642,-0.011253357,0.11456299,0.0013189316,0.027648926,-0.009262085,-0.051116943,-0.02607727,0.0076408386,0.041778564,0.03466797,-0.06536865,0.058685303,-0.08984375,-0.02897644,0.038482666,-0.056793213,-0.057617188,0.027816772,0.0848999,0.055786133,0.06842041,0.062194824,0.09661865,0.061798096,-0.0082473755,-0.02507019,0.04888916,-0.016983032,0.025375366,-0.088134766,0.054870605,-0.0072288513,0.05987549,0.034729004,-0.01600647,-0.0368042,-0.030181885,-0.012680054,-0.014602661,-0.09875488,0.0065994263,0.064697266,-0.14892578,0.08288574,0.07354736,-0.028076172,-0.01902771,-0.0077705383,0.057128906,-0.04425049,-0.0041542053,0.039886475,-0,-0.101989746,0.04537964,-0.007801056,-0.02911377,-0.10308838,0.01737976,-0.070739746,-0.03829956,0.02609253,0.032958984,-0.049102783,0.05041504,-0.038726807,0.07043457,-0.0040740967,-0.08972168,0.013595581,0.021972656,0.0004143715,-0.027542114,-0.029525757,-0.084472656,0.0473938,0.015235901,0.023071289,-0.011924744,0.07220459,-0.01940918,0.059295654,0.036315918,-0.0050239563,0.034606934,-0.022338867,-0.0018358231,-0.09350586,0.04598999,-0.027862549,-0.035949707,-0.12432861,0.076538086,0.07366943,0.039886475,-0.0071907043,-0.048339844,-0.01977539,0.051696777,-0.057647705,-0.035461426,0.010498047,-0.062438965,-0.00010764599,0.029159546,-0.03475952,-0.009338379,0.06304932,0.003168106,0.03286743,-0.016937256,0.09295654,0.008346558,-0.08380127,0.054107666,0.022537231,0.074035645,0.08654785,0.020462036,0.033996582,0.012374878,-0.07489014,-0.042633057,-0.027191162,-0.005428314,0.1083374,-0.023788452,-0.01374054,0.03390503,0.021240234,0.011810303,0.02520752,-0.007534027,-0.084350586,0.022415161,0.036590576,-0.0138549805,0.028411865,-0.07751465,-0.008544922,0.007003784,-0.016555786,-0.0055007935,-0.03036499,-0.03765869,-0.039215088,-0.015090942,-0.023498535,0,0.02142334,0.08898926,0.053649902,0.033111572,0.032165527,0.03717041,0.015396118,0.082458496,0.0803833,0.1381836,-0.017822266,-0.046295166,0.032592773,0.012481689,0.026809692,0.009223938,0.009002686,-0.047027588,0.010826111,-0.005630493,-0.04425049,0.012313843,0.000320673,0.0569458,-0.11029053,0.06072998,-0.058258057,-0.031173706,-0.043304443,-0.014923096,-0.030212402,0.02998352,-0.051757812,0.03756714,-0.036499023,0.008331299,0.02973938,0.093566895,0.008300781,0.045898438,-0.072143555,-0.03729248,0.031082153,-0.007835388,0.046173096,-0.013961792,0.029525757,-0.101867676,0.07019043,0.031311035,0.11199951,-0.015792847,0.0019435883,0.009170532,-0.08215332,-0.04147339,0.040039062,-0.0054512024,0.0021533966,-0.026290894,0.10211182,0.084228516,-0.049560547,-0.008918762,-0.07739258,-0.043426514,-0.07055664,-0.022888184,0.11590576,-0.0004711151,0.010482788,0.042114258,0.03363037,0.023391724,-0.05328369,-0.055725098,0.0109939575,0.056915283,0.09484863,0.02720642,0.05758667,-0.030090332,0.06726074,-0.035614014,0.045654297,-0.09710693,0.027664185,-0.03225708,0.0435791,-0.022338867,-0.011169434,0.022567749,-0.046051025,-0.031677246,-0.019729614,-0,0.0011844635,-0.0016212463,0.025985718,0.14538574,-0.02507019,-0.048797607,-0.004333496,0.11578369,-0.027374268,0.07141113,-0.01689148,-0.016952515,0.078063965,-0.041534424,-0.05053711,0.012481689,-0.02986145,0.05319214,0.042114258,0.020019531,0.0569458,0.08984375,-0.037353516,-0.0055732727,0.020721436,-0.024597168,-0.03543091,-0.0075416565,0.014877319,-0.021652222,-7.2956085e-05,0.0496521,0.0013284683,0.04916382,-0.024810791,-0.07696533,0.011451721,0.001830101,-0.05734253,0.020080566,0.030715942,0.008956909,-0.02407837,-0.0715332,0.033935547,0.019546509,-0.13293457,-0.029174805,-0.061187744,-0.02696228,0.06335449,0.035125732,0.022109985,0.09613037,0.04296875,-0.026977539,-0.103027344,0.0032043457,-0.10321045,-0.02796936,-0.02067566,-0.07354736,0.048980713,0.006214142]', 1, '6b6a7661-b4f4-4b0b-a513-cf341761df82', '\x1d043b1b270ea6d6c6ce3a5fe4584b7e04f402f795cc92b7b09c6a8c7fe907516e2cfc0d0dcee8b0513f7d8d49c92c4a0fc411ad254df2b484bd1aa3e3683b104186e268f8ea14b390b75b52edd7664d5e28b0cc699f834af34d4573c51c3ed980828384a1c5925e84aa3067e57edaa754cca1ab89e932b7d482303af5ceb94e0f264eaddd0eab18f548acf182843e498b8643a12d8d30f484b93a0ff7780bd2441ef3ed598c2227f19c68607fcaf744550aecbd9f47a98a5149fc92e5cc3f129e86dfa90d8586d68c8d084fa657cb0774d443bf15e42fb7e2e87000ffefb0424f22e8ec1d8fea2453da7c8b4ded3646');
INSERT INTO public.hindsight_embedding VALUES ('[0.05911255,0.0040359497,0.052215576,-0.009292603,0.04486084,0.07092285,-0.0064849854,0.042999268,-0.07678223,-0.059387207,-0.025100708,0.0064926147,-0.031341553,0.006412506,-0.04727173,-0.018707275,-0.060668945,-0.021438599,-0.05770874,-0.027420044,0.027038574,0.024246216,-0.020339966,-0.07067871,0.037506104,0.013153076,0.036376953,-0.018295288,0.0014781952,-0.068847656,-0.05480957,0.010871887,-0.140625,0.01979065,0.036468506,0.09686279,0.010223389,-0.026809692,6.186962e-05,0.0058784485,0.083496094,-0.015426636,0.014839172,0.039215088,-0.0037899017,0.012870789,0.07006836,-0.03302002,-0.0047340393,0.059173584,-0.009719849,-0.013954163,-0.005378723,0.040924072,-0.019882202,-0.06185913,0.020584106,-0.059906006,-0.012130737,0.0024719238,0.04397583,0.05493164,-0.056365967,-0.00039839745,-0.029876709,-0.01802063,-0.022735596,-0.060546875,-0.034606934,-0.016616821,0.08178711,0.0050315857,-0.050109863,-0.07409668,0.035491943,-0.04272461,0.008049011,-0.02671814,-0.060333252,0.017868042,0.0016784668,0.026062012,-0.021057129,0.070617676,0.007835388,-0.022537231,0.025375366,0.032196045,-0.012908936,0.10040283,0.018630981,0.010574341,-0.005706787,0.046661377,-0.08190918,0.0033817291,-0.04324341,0.05429077,0.0006661415,0.039031982,0.052703857,0.064331055,-0.060272217,0.02293396,0.002357483,-0.009101868,0.03262329,0.015472412,-0.039886475,-0.089904785,0.023376465,0.003604889,-0.01600647,-0.008544922,-0.037719727,-0.035980225,-0.06970215,-0.015357971,0.027038574,0.04736328,0.04534912,0.016494751,0.06188965,0.007972717,-0.054840088,0.0970459,0.028411865,-0,-0.084228516,-0.0018644333,-0.0010490417,-0.013900757,0.10168457,-0.046813965,-0.07232666,0.08337402,-0.03152466,-0.05102539,-0.12634277,-0.059326172,-0.04434204,-0.11920166,-0.01638794,-0.08843994,0.06951904,-0.0008378029,-0.042175293,-0.114746094,0.056854248,0.030914307,-0.014701843,-0.066467285,-0.06781006,0.0018548965,-0.07409668,0.04156494,0.032470703,0.028839111,-0.04852295,0.022079468,0.0028209686,-0.00024318695,0.059417725,0.009719849,-0.0039253235,-0.0127334595,-0.047821045,-0.044128418,-0.05343628,-0.05895996,-0.05596924,0.045837402,0.01638794,-0.03729248,0.058166504,-0.05102539,0.04034424,0.023803711,0.039489746,-0.038085938,0.024551392,0.061462402,-0.011627197,-0.07775879,-0.015510559,0.03326416,-0.027618408,0.02381897,0.06982422,0.0051193237,0.056365967,-0.006149292,0.061920166,0.018203735,0.04498291,-0.052734375,0.020385742,0.005836487,-0.004257202,0.0026283264,0.031799316,-0.01272583,0.066101074,0.09008789,0.019180298,-0.04373169,0.11004639,0.011436462,0.0028457642,0.09259033,-0.045837402,0.027618408,0.1282959,-0.07305908,0.017974854,-0.07952881,-0.052764893,-0.0056037903,-0.0003683567,0.033843994,-0.029876709,-0.06530762,-0.0340271,0,0.02909851,-0.014656067,-0.005630493,-0.059814453,-0.047912598,-0.0043792725,0.10974121,0.034851074,-0.04534912,0.031982422,-0.121032715,-0.056671143,0.086242676,0.007396698,-0.021392822,-0.031173706,0.109436035,0.020050049,0.0395813,0.025039673,0.03527832,0.0042495728,-0.0713501,0.07763672,0.003314972,-0.03778076,0.09259033,-0.028137207,-0.0007200241,-0.029449463,0.042297363,-0.05239868,0.03555298,0.047088623,-0.105529785,0.06903076,0.050048828,0.071899414,0.022476196,0.045043945,0.06793213,-0.14147949,0.04977417,0.008865356,-0.006286621,0.061676025,-0.027420044,0.099975586,-0.051330566,0.111083984,0.10876465,0.015182495,0.017852783,0.012336731,0.048461914,0.051757812,-0.025375366,-0.015716553,-0.011795044,0.0054740906,0.04058838,0.012123108,-0.019622803,-0.0075950623,0.018615723,-0.016906738,0.01977539,0.004547119,-0.11407471,-0.11437988,-0.038635254,-0.014518738,-0.11077881,-0.072631836,-0.051086426,-0.05343628,-0.00020182133,0.036346436,0.055633545,-0.009880066,-0.045562744,-0.0647583,-0.011558533,0.00141716,0.021148682,-0.08654785,0.15991211,-0.019561768,0.10266113,0.0023670197,0.09289551,0.044403076,-0.0075187683,-0.011924744,-0.054138184,-0,0.032043457,-0.019180298,0.067871094,-0.036254883,-0.024673462,-0.014793396,0.12670898,0.099731445,-0.049316406,0.07110596,0.06842041,-0.032440186,-0.028915405,-0.006793976,0.030471802,-0.010185242,0.045196533,-0.060760498,0.008674622,-0.041381836,-0.062805176,-0.013153076,0.014625549,-0.0018234253,-0.027694702,-0.021026611,-0.008743286,0.030838013,0.046020508,-0.10998535,0.08654785,0.023071289,-0.06439209,-0.025817871,-0.061706543,0.024108887,0.05432129,0.018035889,0.054595947,0.009300232,0.012893677,0.09020996,-0.052124023,0.047546387,-0.02545166,0.032226562,0.005016327,0.08093262,-0.010894775,-0.03781128,0.06213379,0.025238037,-0.01776123,0.047180176,-0.017196655,-0.04824829,0.029922485,-0.011413574,-0.08312988,0.09869385,0.06817627,0.12310791,0.00333786,-0.012168884]', 1, 'adf3048d-f4f4-42d8-9d80-83e782634cdd', '\xf20194e83eb6487c30251b6c7cb713a66910ce0f28126416a3f25951a74cff6adf257b4c810f33f4d7748d2a1dd575debeba14e933bef4982b6ddf514c6177771982ab1c1412e84dc532ca74a345bc02912dff4ab11a6af82bdea3db5fd320876d040f81d5b6920c87f2f3340b7307f56100dc1dbe0f92f8ad3f9068d72b4dbcd7b57d95710f1bf82760b3db1e90b01c');
INSERT INTO public.hindsight_embedding_space VALUES (1, 'Xenova/all-MiniLM-L6-v2', 384, true);
INSERT INTO public.hindsight_entity VALUES ('bfe9886c-3b89-4316-b8c8-839084a8e336', 'Inés', 'ines', '', '2026-12-25 19:15:37.346929+00', 'harbour');
INSERT INTO public.hindsight_entity VALUES ('a64af4c1-e687-4b8b-bf58-d037366f79a0', 'Kittiwake', 'kittiwake', '', '2026-12-25 19:15:37.346929+00', 'harbour');
INSERT INTO public.hindsight_entity VALUES ('ae1c9c82-7a4d-4e04-92e9-9c4120f84d41', 'Bo', 'bo', '', '2026-12-25 19:15:37.346929+00', 'harbour');
INSERT INTO public.hindsight_mental_model VALUES ('8c1ff22f-8c7b-41b2-a836-cff81027d22c', '8c1ff22f-8c7b-41b2-a836-cff81027d22c', 'Ferry', 'When does the ferry leave?', '{}', 'all_strict', '[]', '{}', 2048, 'full', true, '', 0, '*Extractive digest: quoted from memory, best match first.*
- The ferry leaves at nine. (observed 2 times, last on 2025-01-12)
- Bo: The crane was serviced on 3 March 2025. (chat, 2025-03-05)
- Inés: I moor the Kittiwake at berth 4. (chat, 2025-03-05)
- Diesel costs 3 euros a litre. (fuel, 2025-02-01)', '{adf3048d-f4f4-42d8-9d80-83e782634cdd,b81e3c12-5669-4cc2-8b12-0cd8bd302059,23a74650-1e96-4cae-9380-5b645d1b114a,6b6a7661-b4f4-4b0b-a513-cf341761df82}', '', true, 6, 'b823f6e6747232c58b93482c680fc718', '2026-12-25 19:15:37.59624+00', NULL, 0, NULL, '2026-12-25 19:15:37.465665+00', 'harbour');
INSERT INTO public.hindsight_mention VALUES (1, 'ae1c9c82-7a4d-4e04-92e9-9c4120f84d41', 'b81e3c12-5669-4cc2-8b12-0cd8bd302059');
INSERT INTO public.hindsight_mention VALUES (2, 'bfe9886c-3b89-4316-b8c8-839084a8e336', '23a74650-1e96-4cae-9380-5b645d1b114a');
INSERT INTO public.hindsight_mention VALUES (3, 'a64af4c1-e687-4b8b-bf58-d037366f79a0', '23a74650-1e96-4cae-9380-5b645d1b114a');
INSERT INTO public.hindsight_observation_source VALUES (1, 'e2d9544a-3331-4ec1-ba6c-b84defe52262', 'adf3048d-f4f4-42d8-9d80-83e782634cdd');
INSERT INTO public.hindsight_observation_source VALUES (2, '40d0dcc8-caf9-4a5a-ae52-881f8234e267', 'adf3048d-f4f4-42d8-9d80-83e782634cdd');
INSERT INTO public.hindsight_operation VALUES ('72493e97-7897-4bed-a23d-3e8398bdd750', 'consolidation', 'completed', '{"observation_scopes": null}', '{"facts": 5, "observations_created": 1}', '', 'consolidation:74234e98afe7498fb5daf1f36ac2d78a', 'consolidation', '2026-12-25 19:15:37.290755+00', '', 1, 0, NULL, 'vm:8333', NULL, NULL, 5, 5, '2026-12-25 19:15:37.290755+00', '2026-12-25 19:15:37.484512+00', '2026-12-25 19:15:37.547244+00', '2026-12-25 19:15:37.547244+00', 'harbour');
INSERT INTO public.hindsight_operation VALUES ('1e6d1d1e-490d-4b9e-92ca-f2018c6cbff3', 'refresh_mental_model', 'completed', '{"mental_model_id": "8c1ff22f-8c7b-41b2-a836-cff81027d22c"}', '{"mode": "full", "note": "", "outcome": "written"}', '', '', 'refresh:8c1ff22f-8c7b-41b2-a836-cff81027d22c', '2026-12-25 19:15:37.471726+00', '', 1, 0, NULL, 'vm:8333', NULL, NULL, 1, 1, '2026-12-25 19:15:37.471726+00', '2026-12-25 19:15:37.554115+00', '2026-12-25 19:15:37.599754+00', '2026-12-25 19:15:37.599754+00', 'harbour');
INSERT INTO public.hindsight_operation VALUES ('be85c713-84da-4503-bdd1-dd3bfbf76fc5', 'retain', 'pending', '{"items": 1, "documents": [{"items": [{"tags": [], "content": "The lighthouse is painted red.", "context": "", "entities": [], "metadata": {}, "timestamp": null, "document_id": "queued", "update_mode": null, "observation_scopes": null}], "append": false, "document_id": "queued"}], "document_ids": ["queued"]}', '{}', '', '', 'retain', '2026-12-25 19:15:37.69147+00', '', 0, 0, NULL, '', NULL, NULL, 0, 1, '2026-12-25 19:15:37.69147+00', NULL, NULL, '2026-12-25 19:15:37.69147+00', 'harbour');
INSERT INTO public.hindsight_passage VALUES ('cc033962-a05b-4a5f-a105-4c7f1fa2a33a', 0, 'The ferry leaves at nine.', true, '', '', '2025-01-10 00:00:00+00', 0, '{ferry}', '{}', NULL, '[]', true, '', '2026-12-25 19:15:36.280115+00', 'harbour', 1);
INSERT INTO public.hindsight_passage VALUES ('098afcab-c18f-4314-b8e2-2bd5d1789d8d', 0, 'The ferry leaves at nine.', true, '', '', '2025-01-12 00:00:00+00', 0, '{ferry}', '{}', NULL, '[]', true, '', '2026-12-25 19:15:37.296148+00', 'harbour', 2);
INSERT INTO public.hindsight_passage VALUES ('8e6498e5-36be-4995-808c-4f11af8e27b0', 0, 'Inés: I moor the Kittiwake at berth 4.
', true, 'Inés', 'Morning call', '2025-03-05 08:00:00+00', 0, '{}', '{"channel": "radio"}', NULL, '[]', true, '', '2026-12-25 19:15:37.328204+00', 'harbour', 3);
INSERT INTO public.hindsight_passage VALUES ('2288ed33-db1b-4c4a-ba41-1969d3e69f1b', 1, 'Bo: The crane was serviced on 3 March 2025.', false, 'Bo', 'Morning call', '2025-03-05 08:00:00+00', 0, '{}', '{"channel": "radio"}', NULL, '[]', true, '', '2026-12-25 19:15:37.328204+00', 'harbour', 3);
INSERT INTO public.hindsight_passage VALUES ('00e4dfda-585d-4986-a514-9cdfe793219d', 0, 'Diesel costs 2 euros a litre.', true, '', '', '2025-02-01 00:00:00+00', 0, '{}', '{}', NULL, '[]', true, '', '2026-12-25 19:15:37.354804+00', 'harbour', 4);
INSERT INTO public.hindsight_scope_revision VALUES (1, '{ferry}', 'world', 'dd9e913b-9848-17d0-48fa-dbd4f23cf908', 2, 2, 2, 0, 0, '2026-12-25 19:15:37.312762+00', 'harbour');
INSERT INTO public.hindsight_scope_revision VALUES (3, '{}', 'world', '12d52a92-4ac6-bc76-ec41-01c5d1f55bb5', 3, 5, 4, 5, 0, '2026-12-25 19:15:37.442944+00', 'harbour');
INSERT INTO public.hindsight_scope_revision VALUES (6, '{ferry}', 'observation', '74b84d82-c2e1-80bd-287a-7cd4580c4b18', 1, 6, 6, 0, 0, '2026-12-25 19:15:37.509831+00', 'harbour');
INSERT INTO public.hindsight_term_count VALUES (8424671699344000112, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-4235647205506987430, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-1325359175274899569, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (4881843243927886931, 2, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-2910065958454135620, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-3657050367415611199, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-6834996243040261703, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (5505584433719036035, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-7712301830128999928, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-599827336383958506, 2, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-4600710681453633040, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (6380752046371618757, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (1390473247228717320, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-137426118963518561, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-7884046499819940871, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-6082626970367717395, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-6764207926976434901, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (964911702009266854, 1, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-8309145408846825625, 2, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (6677723050693495459, 3, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (-8494351734493601073, 3, 'harbour');
INSERT INTO public.hindsight_term_count VALUES (7051425158941508894, 3, 'harbour');
INSERT INTO public.hindsight_unit VALUES ('adf3048d-f4f4-42d8-9d80-83e782634cdd', 0, 'observation', 'The ferry leaves at nine.', '', '', '{ferry}', '{}', '2025-01-12 00:00:00+00', NULL, NULL, NULL, 2, NULL, NULL, '', NULL, '', true, NULL, '2026-12-25 19:15:37.508005+00', '2026-12-25 19:15:37.50801+00', 'harbour', NULL, NULL);
INSERT INTO public.hindsight_unit VALUES ('e2d9544a-3331-4ec1-ba6c-b84defe52262', 0, 'world', 'The ferry leaves at nine.', '', '', '{ferry}', '{}', '2025-01-10 00:00:00+00', NULL, NULL, NULL, 1, '2026-12-25 19:15:37.514217+00', NULL, '', NULL, '', true, NULL, '2026-12-25 19:15:37.275244+00', '2026-12-25 19:15:37.275249+00', 'harbour', 1, 'cc033962-a05b-4a5f-a105-4c7f1fa2a33a');
INSERT INTO public.hindsight_unit VALUES ('40d0dcc8-caf9-4a5a-ae52-881f8234e267', 0, 'world', 'The ferry leaves at nine.', '', '', '{ferry}', '{}', '2025-01-12 00:00:00+00', NULL, NULL, NULL, 1, '2026-12-25 19:15:37.514217+00', NULL, '', NULL, '', true, NULL, '2026-12-25 19:15:37.310078+00', '2026-12-25 19:15:37.310082+00', 'harbour', 2, '098afcab-c18f-4314-b8e2-2bd5d1789d8d');
INSERT INTO public.hindsight_unit VALUES ('23a74650-1e96-4cae-9380-5b645d1b114a', 0, 'world', 'Inés: I moor the Kittiwake at berth 4.', 'Inés', 'Morning call', '{}', '{"channel": "radio"}', '2025-03-05 08:00:00+00', NULL, NULL, NULL, 1, '2026-12-25 19:15:37.531392+00', NULL, '', NULL, '', true, NULL, '2026-12-25 19:15:37.341949+00', '2026-12-25 19:15:37.34201+00', 'harbour', 3, '8e6498e5-36be-4995-808c-4f11af8e27b0');
INSERT INTO public.hindsight_unit VALUES ('b81e3c12-5669-4cc2-8b12-0cd8bd302059', 1, 'world', 'Bo: The crane was serviced on 3 March 2025.', 'Bo', 'Morning call', '{}', '{"channel": "radio"}', '2025-03-05 08:00:00+00', '2025-03-03 00:00:00+00', '2025-03-03 23:59:59.999999+00', NULL, 1, '2026-12-25 19:15:37.531392+00', NULL, '', NULL, '', true, NULL, '2026-12-25 19:15:37.342053+00', '2026-12-25 19:15:37.342054+00', 'harbour', 3, '2288ed33-db1b-4c4a-ba41-1969d3e69f1b');
INSERT INTO public.hindsight_unit VALUES ('6b6a7661-b4f4-4b0b-a513-cf341761df82', 0, 'world', 'Diesel costs 3 euros a litre.', '', '', '{}', '{}', '2025-02-01 00:00:00+00', NULL, NULL, NULL, 1, '2026-12-25 19:15:37.531392+00', NULL, '', NULL, '', true, '2026-12-25 19:15:37.43882+00', '2026-12-25 19:15:37.373986+00', '2026-12-25 19:15:37.43882+00', 'harbour', 4, '00e4dfda-585d-4986-a514-9cdfe793219d');
INSERT INTO public.hindsight_unit_terms VALUES ('e2d9544a-3331-4ec1-ba6c-b84defe52262', '{7051425158941508894,6677723050693495459,-8494351734493601073}', 747481927994315484, 'harbour');
INSERT INTO public.hindsight_unit_terms VALUES ('40d0dcc8-caf9-4a5a-ae52-881f8234e267', '{7051425158941508894,6677723050693495459,-8494351734493601073}', 747481927994315484, 'harbour');
INSERT INTO public.hindsight_unit_terms VALUES ('23a74650-1e96-4cae-9380-5b645d1b114a', '{1390473247228717320,8424671699344000112,5505584433719036035,-137426118963518561,6380752046371618757,4881843243927886931,-599827336383958506,-7712301830128999928}', 1359962057713216906, 'harbour');
INSERT INTO public.hindsight_unit_terms VALUES ('b81e3c12-5669-4cc2-8b12-0cd8bd302059', '{-2910065958454135620,-4235647205506987430,-3657050367415611199,-8309145408846825625,-1325359175274899569,-6834996243040261703,4881843243927886931,-599827336383958506,-4600710681453633040}', 6654857316991237540, 'harbour');
INSERT INTO public.hindsight_unit_terms VALUES ('6b6a7661-b4f4-4b0b-a513-cf341761df82', '{964911702009266854,-7884046499819940871,-8309145408846825625,-6082626970367717395,-6764207926976434901}', -2630056185766297387, 'harbour');
INSERT INTO public.hindsight_unit_terms VALUES ('adf3048d-f4f4-42d8-9d80-83e782634cdd', '{7051425158941508894,6677723050693495459,-8494351734493601073}', 747481927994315484, 'harbour');
INSERT INTO public.hindsight_worker_pulse VALUES ('vm', '2026-12-25 19:15:37.614207+00');
SELECT pg_catalog.setval('public.auth_group_id_seq', 1, false);
SELECT pg_catalog.setval('public.auth_group_permissions_id_seq', 1, false);
SELECT pg_catalog.setval('public.auth_permission_id_seq', 96, true);
SELECT pg_catalog.setval('public.auth_user_groups_id_seq', 1, false);
SELECT pg_catalog.setval('public.auth_user_id_seq', 1, false);
SELECT pg_catalog.setval('public.auth_user_user_permissions_id_seq', 1, false);
SELECT pg_catalog.setval('public.django_admin_log_id_seq', 1, false);
SELECT pg_catalog.setval('public.django_content_type_id_seq', 36, true);
SELECT pg_catalog.setval('public.django_migrations_id_seq', 47, true);
SELECT pg_catalog.setval('public.django_q_ormq_id_seq', 3, true);
SELECT pg_catalog.setval('public.django_q_schedule_id_seq', 1, true);
SELECT pg_catalog.setval('public.hindsight_api_key_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_causal_link_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_document_id_seq', 4, true);
SELECT pg_catalog.setval('public.hindsight_llm_call_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_mental_model_history_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_mention_id_seq', 3, true);
SELECT pg_catalog.setval('public.hindsight_observation_history_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_observation_source_id_seq', 2, true);
SELECT pg_catalog.setval('public.hindsight_scope_revision_id_seq', 6, true);
ALTER TABLE ONLY public.auth_group
    ADD CONSTRAINT auth_group_name_key UNIQUE (name);
ALTER TABLE ONLY public.auth_group_permissions
    ADD CONSTRAINT auth_group_permissions_group_id_permission_id_0cd325b0_uniq UNIQUE (group_id, permission_id);
ALTER TABLE ONLY public.auth_group_permissions
    ADD CONSTRAINT auth_group_permissions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.auth_group
    ADD CONSTRAINT auth_group_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.auth_permission
    ADD CONSTRAINT auth_permission_content_type_id_codename_01ab375a_uniq UNIQUE (content_type_id, codename);
ALTER TABLE ONLY public.auth_permission
    ADD CONSTRAINT auth_permission_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.auth_user_groups
    ADD CONSTRAINT auth_user_groups_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.auth_user_groups
    ADD CONSTRAINT auth_user_groups_user_id_group_id_94350c0c_uniq UNIQUE (user_id, group_id);
ALTER TABLE ONLY public.auth_user
    ADD CONSTRAINT auth_user_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.auth_user_user_permissions
    ADD CONSTRAINT auth_user_user_permissions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.auth_user_user_permissions
    ADD CONSTRAINT auth_user_user_permissions_user_id_permission_id_14a6b632_uniq UNIQUE (user_id, permission_id);
ALTER TABLE ONLY public.auth_user
    ADD CONSTRAINT auth_user_username_key UNIQUE (username);
ALTER TABLE ONLY public.django_admin_log
    ADD CONSTRAINT django_admin_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.django_content_type
    ADD CONSTRAINT django_content_type_app_label_model_76bd3d3b_uniq UNIQUE (app_label, model);
ALTER TABLE ONLY public.django_content_type
    ADD CONSTRAINT django_content_type_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.django_migrations
    ADD CONSTRAINT django_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.django_q_ormq
    ADD CONSTRAINT django_q_ormq_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.django_q_schedule
    ADD CONSTRAINT django_q_schedule_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.django_q_task
    ADD CONSTRAINT django_q_task_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.django_session
    ADD CONSTRAINT django_session_pkey PRIMARY KEY (session_key);
ALTER TABLE ONLY public.hindsight_api_key
    ADD CONSTRAINT hindsight_api_key_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.hindsight_api_key
    ADD CONSTRAINT hindsight_api_key_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_api_key
    ADD CONSTRAINT hindsight_api_key_prefix_key UNIQUE (prefix);
ALTER TABLE ONLY public.hindsight_bank_counter
    ADD CONSTRAINT hindsight_bank_counter_pkey PRIMARY KEY (bank_id);
ALTER TABLE ONLY public.hindsight_bank
    ADD CONSTRAINT hindsight_bank_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_causal_link
    ADD CONSTRAINT hindsight_causal_link_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_causal_link
    ADD CONSTRAINT hindsight_cause_once UNIQUE (cause_id, effect_id);
ALTER TABLE ONLY public.hindsight_directive
    ADD CONSTRAINT hindsight_directive_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_document
    ADD CONSTRAINT hindsight_document_once UNIQUE (bank_id, external_id);
ALTER TABLE ONLY public.hindsight_document
    ADD CONSTRAINT hindsight_document_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_embedding
    ADD CONSTRAINT hindsight_embedding_pkey PRIMARY KEY (unit_id, space_id);
ALTER TABLE ONLY public.hindsight_embedding_space
    ADD CONSTRAINT hindsight_embedding_space_model_key UNIQUE (model);
ALTER TABLE ONLY public.hindsight_embedding_space
    ADD CONSTRAINT hindsight_embedding_space_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_entity
    ADD CONSTRAINT hindsight_entity_once UNIQUE (bank_id, key, kind);
ALTER TABLE ONLY public.hindsight_entity
    ADD CONSTRAINT hindsight_entity_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_llm_call
    ADD CONSTRAINT hindsight_llm_call_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_mental_model_history
    ADD CONSTRAINT hindsight_mental_model_history_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_mental_model
    ADD CONSTRAINT hindsight_mental_model_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_mention
    ADD CONSTRAINT hindsight_mention_once UNIQUE (unit_id, entity_id);
ALTER TABLE ONLY public.hindsight_mention
    ADD CONSTRAINT hindsight_mention_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_mental_model
    ADD CONSTRAINT hindsight_model_once UNIQUE (bank_id, slug);
ALTER TABLE ONLY public.hindsight_observation_history
    ADD CONSTRAINT hindsight_observation_history_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_observation_source
    ADD CONSTRAINT hindsight_observation_source_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_operation
    ADD CONSTRAINT hindsight_operation_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_passage
    ADD CONSTRAINT hindsight_passage_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_scope_revision
    ADD CONSTRAINT hindsight_scope_once UNIQUE (bank_id, digest);
ALTER TABLE ONLY public.hindsight_scope_revision
    ADD CONSTRAINT hindsight_scope_revision_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_observation_source
    ADD CONSTRAINT hindsight_source_once UNIQUE (observation_id, fact_id);
ALTER TABLE ONLY public.hindsight_term_count
    ADD CONSTRAINT hindsight_term_count_pkey PRIMARY KEY (bank_id, term);
ALTER TABLE ONLY public.hindsight_unit
    ADD CONSTRAINT hindsight_unit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_unit_terms
    ADD CONSTRAINT hindsight_unit_terms_pkey PRIMARY KEY (unit_id);
ALTER TABLE ONLY public.hindsight_worker_pulse
    ADD CONSTRAINT hindsight_worker_pulse_pkey PRIMARY KEY (host);
CREATE INDEX auth_group_name_a6ea08ec_like ON public.auth_group USING btree (name varchar_pattern_ops);
CREATE INDEX auth_group_permissions_group_id_b120cbf9 ON public.auth_group_permissions USING btree (group_id);
CREATE INDEX auth_group_permissions_permission_id_84c5c92e ON public.auth_group_permissions USING btree (permission_id);
CREATE INDEX auth_permission_content_type_id_2f476e4b ON public.auth_permission USING btree (content_type_id);
CREATE INDEX auth_user_groups_group_id_97559544 ON public.auth_user_groups USING btree (group_id);
CREATE INDEX auth_user_groups_user_id_6a12ed8b ON public.auth_user_groups USING btree (user_id);
CREATE INDEX auth_user_user_permissions_permission_id_1fbb5f2c ON public.auth_user_user_permissions USING btree (permission_id);
CREATE INDEX auth_user_user_permissions_user_id_a95ead1b ON public.auth_user_user_permissions USING btree (user_id);
CREATE INDEX auth_user_username_6821ab7c_like ON public.auth_user USING btree (username varchar_pattern_ops);
CREATE INDEX django_admin_log_content_type_id_c4bce8eb ON public.django_admin_log USING btree (content_type_id);
CREATE INDEX django_admin_log_user_id_c564eba6 ON public.django_admin_log USING btree (user_id);
CREATE INDEX django_q_task_id_32882367_like ON public.django_q_task USING btree (id varchar_pattern_ops);
CREATE INDEX django_session_expire_date_a5c62663 ON public.django_session USING btree (expire_date);
CREATE INDEX django_session_session_key_c0390e0f_like ON public.django_session USING btree (session_key varchar_pattern_ops);
CREATE INDEX hindsight_api_key_digest_1cb00230_like ON public.hindsight_api_key USING btree (digest varchar_pattern_ops);
CREATE INDEX hindsight_api_key_prefix_f3c2deb1_like ON public.hindsight_api_key USING btree (prefix varchar_pattern_ops);
CREATE INDEX hindsight_bank_counter_bank_id_b96ce019_like ON public.hindsight_bank_counter USING btree (bank_id varchar_pattern_ops);
CREATE INDEX hindsight_bank_id_c53e1274_like ON public.hindsight_bank USING btree (id varchar_pattern_ops);
CREATE INDEX hindsight_causal_link_effect_id_5f9082d5 ON public.hindsight_causal_link USING btree (effect_id);
CREATE INDEX hindsight_directive_bank_id_363d898d ON public.hindsight_directive USING btree (bank_id);
CREATE INDEX hindsight_directive_bank_id_363d898d_like ON public.hindsight_directive USING btree (bank_id varchar_pattern_ops);
CREATE INDEX hindsight_embedding_space_model_e08942ff_like ON public.hindsight_embedding_space USING btree (model text_pattern_ops);
CREATE INDEX hindsight_fingerprint ON public.hindsight_unit_terms USING btree (fingerprint);
CREATE INDEX hindsight_hnsw_1_384 ON public.hindsight_embedding USING hnsw (((vector)::public.halfvec(384)) public.halfvec_ip_ops) WHERE ((space_id = 1) AND (public.vector_dims(vector) = 384));
CREATE INDEX hindsight_llm_call_day ON public.hindsight_llm_call USING btree (day, bank_id) INCLUDE (tokens);
CREATE INDEX hindsight_mental_model_history_mental_model_id_9883d39f ON public.hindsight_mental_model_history USING btree (mental_model_id);
CREATE INDEX hindsight_mention_entity_id_0eeed8bf ON public.hindsight_mention USING btree (entity_id);
CREATE INDEX hindsight_observation_history_observation_id_2f3f5bfb ON public.hindsight_observation_history USING btree (observation_id);
CREATE INDEX hindsight_observation_source_fact_id_0ad4127d ON public.hindsight_observation_source USING btree (fact_id);
CREATE UNIQUE INDEX hindsight_one_pending ON public.hindsight_operation USING btree (bank_id, dedupe_key) WHERE (((status)::text = 'pending'::text) AND (NOT ((dedupe_key)::text = ''::text)));
CREATE UNIQUE INDEX hindsight_one_processing ON public.hindsight_operation USING btree (bank_id, lock_key) WHERE (((status)::text = 'processing'::text) AND (NOT ((lock_key)::text = ''::text)));
CREATE UNIQUE INDEX hindsight_one_space ON public.hindsight_embedding_space USING btree (active) WHERE active;
CREATE INDEX hindsight_operation_ended ON public.hindsight_operation USING btree (status, finished_at);
CREATE INDEX hindsight_operation_live ON public.hindsight_operation USING btree (bank_id, operation_type, created_at) WHERE ((status)::text = ANY ((ARRAY['pending'::character varying, 'processing'::character varying])::text[]));
CREATE INDEX hindsight_operation_recent ON public.hindsight_operation USING btree (created_at);
CREATE INDEX hindsight_operation_turn ON public.hindsight_operation USING btree (bank_id, operation_type, started_at);
CREATE INDEX hindsight_passage_bank_id_251993fa ON public.hindsight_passage USING btree (bank_id);
CREATE INDEX hindsight_passage_bank_id_251993fa_like ON public.hindsight_passage USING btree (bank_id varchar_pattern_ops);
CREATE INDEX hindsight_passage_order ON public.hindsight_passage USING btree (document_id, "position");
CREATE INDEX hindsight_passage_waiting ON public.hindsight_passage USING btree (bank_id) WHERE (NOT extracted);
CREATE INDEX hindsight_scope_recent ON public.hindsight_scope_revision USING btree (bank_id, revision);
CREATE INDEX hindsight_scope_tags ON public.hindsight_scope_revision USING gin (tags) WITH (fastupdate=off);
CREATE INDEX hindsight_terms ON public.hindsight_unit_terms USING gin (terms) WITH (fastupdate=off);
CREATE INDEX hindsight_terms_bank ON public.hindsight_unit_terms USING btree (bank_id);
CREATE INDEX hindsight_unit_backlog ON public.hindsight_unit USING btree (bank_id, created_at) WHERE ((consolidated_at IS NULL) AND ((fact_type)::text = ANY ((ARRAY['world'::character varying, 'experience'::character varying])::text[])) AND (invalidated_at IS NULL) AND (consolidation_failed_at IS NULL));
CREATE INDEX hindsight_unit_bank ON public.hindsight_unit USING btree (bank_id, created_at);
CREATE INDEX hindsight_unit_experience ON public.hindsight_unit USING btree (created_at) WHERE ((fact_type)::text = 'experience'::text);
CREATE INDEX hindsight_unit_invalidated ON public.hindsight_unit USING btree (bank_id) WHERE (invalidated_at IS NOT NULL);
CREATE INDEX hindsight_unit_observation ON public.hindsight_unit USING btree (bank_id, created_at) WHERE ((fact_type)::text = 'observation'::text);
CREATE INDEX hindsight_unit_order ON public.hindsight_unit USING btree (document_id, "position");
CREATE INDEX hindsight_unit_passage_id_6fcc8e25 ON public.hindsight_unit USING btree (passage_id);
CREATE INDEX hindsight_unit_recent ON public.hindsight_unit USING btree (created_at);
CREATE INDEX hindsight_unit_set_aside ON public.hindsight_unit USING btree (bank_id) WHERE ((consolidated_at IS NULL) AND ((fact_type)::text = ANY ((ARRAY['world'::character varying, 'experience'::character varying])::text[])) AND (invalidated_at IS NULL) AND (consolidation_failed_at IS NOT NULL));
CREATE INDEX hindsight_unit_tags ON public.hindsight_unit USING gin (tags) WITH (fastupdate=off);
CREATE INDEX hindsight_unit_time ON public.hindsight_unit USING btree (bank_id, COALESCE(occurred_start, mentioned_at));
CREATE INDEX hindsight_unit_unindexed ON public.hindsight_unit USING btree (bank_id) WHERE (NOT indexed);
CREATE INDEX hindsight_unit_when ON public.hindsight_unit USING btree (COALESCE(occurred_start, mentioned_at));
CREATE INDEX hindsight_worker_pulse_host_30a59ea3_like ON public.hindsight_worker_pulse USING btree (host varchar_pattern_ops);
CREATE INDEX success_index ON public.django_q_task USING btree ("group", name, func) WHERE success;
CREATE TRIGGER hindsight_added AFTER INSERT ON public.hindsight_observation_source REFERENCING NEW TABLE AS links FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_sources_added();
CREATE TRIGGER hindsight_added AFTER INSERT ON public.hindsight_unit REFERENCING NEW TABLE AS units FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_units_came_or_went('added', '1');
CREATE TRIGGER hindsight_added AFTER INSERT ON public.hindsight_unit_terms REFERENCING NEW TABLE AS entries FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_count_terms('1');
CREATE TRIGGER hindsight_edited BEFORE UPDATE ON public.hindsight_unit FOR EACH ROW WHEN ((((((((((((old.bank_id)::text IS DISTINCT FROM (new.bank_id)::text) OR (old.text IS DISTINCT FROM new.text)) OR ((old.fact_type)::text IS DISTINCT FROM (new.fact_type)::text)) OR (old.context IS DISTINCT FROM new.context)) OR (old.tags IS DISTINCT FROM new.tags)) OR (old.observation_scopes IS DISTINCT FROM new.observation_scopes)) OR (old.mentioned_at IS DISTINCT FROM new.mentioned_at)) OR (old.occurred_start IS DISTINCT FROM new.occurred_start)) OR (old.occurred_end IS DISTINCT FROM new.occurred_end)) OR (old.invalidated_at IS DISTINCT FROM new.invalidated_at))) EXECUTE FUNCTION public.hindsight_unit_edited();
CREATE TRIGGER hindsight_removed AFTER DELETE ON public.hindsight_mention REFERENCING OLD TABLE AS mentions FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_mentions_removed();
CREATE TRIGGER hindsight_removed AFTER DELETE ON public.hindsight_observation_source REFERENCING OLD TABLE AS links FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_sources_removed();
CREATE TRIGGER hindsight_removed AFTER DELETE ON public.hindsight_unit REFERENCING OLD TABLE AS units FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_units_came_or_went('removed', '-1');
CREATE TRIGGER hindsight_removed AFTER DELETE ON public.hindsight_unit_terms REFERENCING OLD TABLE AS entries FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_count_terms('-1');
CREATE TRIGGER hindsight_updated AFTER UPDATE ON public.hindsight_unit REFERENCING OLD TABLE AS old_units NEW TABLE AS new_units FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_units_updated();
ALTER TABLE ONLY public.auth_group_permissions
    ADD CONSTRAINT auth_group_permissio_permission_id_84c5c92e_fk_auth_perm FOREIGN KEY (permission_id) REFERENCES public.auth_permission(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.auth_group_permissions
    ADD CONSTRAINT auth_group_permissions_group_id_b120cbf9_fk_auth_group_id FOREIGN KEY (group_id) REFERENCES public.auth_group(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.auth_permission
    ADD CONSTRAINT auth_permission_content_type_id_2f476e4b_fk_django_co FOREIGN KEY (content_type_id) REFERENCES public.django_content_type(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.auth_user_groups
    ADD CONSTRAINT auth_user_groups_group_id_97559544_fk_auth_group_id FOREIGN KEY (group_id) REFERENCES public.auth_group(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.auth_user_groups
    ADD CONSTRAINT auth_user_groups_user_id_6a12ed8b_fk_auth_user_id FOREIGN KEY (user_id) REFERENCES public.auth_user(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.auth_user_user_permissions
    ADD CONSTRAINT auth_user_user_permi_permission_id_1fbb5f2c_fk_auth_perm FOREIGN KEY (permission_id) REFERENCES public.auth_permission(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.auth_user_user_permissions
    ADD CONSTRAINT auth_user_user_permissions_user_id_a95ead1b_fk_auth_user_id FOREIGN KEY (user_id) REFERENCES public.auth_user(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.django_admin_log
    ADD CONSTRAINT django_admin_log_content_type_id_c4bce8eb_fk_django_co FOREIGN KEY (content_type_id) REFERENCES public.django_content_type(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.django_admin_log
    ADD CONSTRAINT django_admin_log_user_id_c564eba6_fk_auth_user_id FOREIGN KEY (user_id) REFERENCES public.auth_user(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.hindsight_bank_counter
    ADD CONSTRAINT hindsight_bank_counter_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_causal_link
    ADD CONSTRAINT hindsight_causal_link_cause_id_cascade FOREIGN KEY (cause_id) REFERENCES public.hindsight_unit(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_causal_link
    ADD CONSTRAINT hindsight_causal_link_effect_id_cascade FOREIGN KEY (effect_id) REFERENCES public.hindsight_unit(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_directive
    ADD CONSTRAINT hindsight_directive_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_document
    ADD CONSTRAINT hindsight_document_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_embedding
    ADD CONSTRAINT hindsight_embedding_space_id_cascade FOREIGN KEY (space_id) REFERENCES public.hindsight_embedding_space(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_embedding
    ADD CONSTRAINT hindsight_embedding_unit_id_cascade FOREIGN KEY (unit_id) REFERENCES public.hindsight_unit(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_entity
    ADD CONSTRAINT hindsight_entity_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_mental_model
    ADD CONSTRAINT hindsight_mental_model_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_mental_model_history
    ADD CONSTRAINT hindsight_mental_model_history_mental_model_id_cascade FOREIGN KEY (mental_model_id) REFERENCES public.hindsight_mental_model(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_mention
    ADD CONSTRAINT hindsight_mention_entity_id_cascade FOREIGN KEY (entity_id) REFERENCES public.hindsight_entity(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_mention
    ADD CONSTRAINT hindsight_mention_unit_id_cascade FOREIGN KEY (unit_id) REFERENCES public.hindsight_unit(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_observation_history
    ADD CONSTRAINT hindsight_observation_history_observation_id_cascade FOREIGN KEY (observation_id) REFERENCES public.hindsight_unit(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_observation_source
    ADD CONSTRAINT hindsight_observation_source_fact_id_cascade FOREIGN KEY (fact_id) REFERENCES public.hindsight_unit(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_observation_source
    ADD CONSTRAINT hindsight_observation_source_observation_id_cascade FOREIGN KEY (observation_id) REFERENCES public.hindsight_unit(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_operation
    ADD CONSTRAINT hindsight_operation_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_passage
    ADD CONSTRAINT hindsight_passage_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_passage
    ADD CONSTRAINT hindsight_passage_document_id_cascade FOREIGN KEY (document_id) REFERENCES public.hindsight_document(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_scope_revision
    ADD CONSTRAINT hindsight_scope_revision_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_term_count
    ADD CONSTRAINT hindsight_term_count_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_unit
    ADD CONSTRAINT hindsight_unit_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_unit
    ADD CONSTRAINT hindsight_unit_document_id_cascade FOREIGN KEY (document_id) REFERENCES public.hindsight_document(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_unit
    ADD CONSTRAINT hindsight_unit_passage_id_cascade FOREIGN KEY (passage_id) REFERENCES public.hindsight_passage(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_unit_terms
    ADD CONSTRAINT hindsight_unit_terms_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_unit_terms
    ADD CONSTRAINT hindsight_unit_terms_unit_id_cascade FOREIGN KEY (unit_id) REFERENCES public.hindsight_unit(id) ON DELETE CASCADE;
