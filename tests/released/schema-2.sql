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
CREATE FUNCTION public.hindsight_documents_removed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO hindsight_deleted_document (bank_id, digest)
    SELECT bank_id, left(encode(sha256(convert_to(external_id, 'UTF8')), 'hex'), 32)::uuid
    FROM documents JOIN hindsight_bank ON hindsight_bank.id = bank_id
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
CREATE FUNCTION public.hindsight_follow() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $_$
DECLARE
    label text := TG_ARGV[0];
    parent_path text := TG_ARGV[1];
    key_column text := TG_ARGV[2];
    watched text;
    keys text[];
BEGIN
    IF to_regclass('hindsight_event') IS NULL OR to_regclass('hindsight_followed_row') IS NULL
    OR NOT TG_ARGV[2:] <@ ARRAY(
        SELECT attname::text FROM pg_attribute WHERE attrelid = TG_RELID AND NOT attisdropped
    ) THEN
        RETURN NULL;  -- `migrate` replaces the triggers of a table whose columns it has changed.
    ELSIF TG_OP = 'TRUNCATE' THEN
        keys := ARRAY(SELECT key FROM hindsight_followed_row WHERE model = label AND path = '');
    ELSIF parent_path <> '' THEN
        SELECT string_agg(format('%I::text', name), ', ') INTO watched FROM unnest(TG_ARGV[2:]) name;
        EXECUTE format(
            'SELECT array_agg(%I) FROM (SELECT %2$s FROM new_rows EXCEPT SELECT %2$s FROM old_rows) changed',
            key_column, watched
        ) INTO keys;
    ELSE
        EXECUTE format('SELECT array_agg(key) FROM (' || CASE TG_OP
            WHEN 'INSERT' THEN 'SELECT %1$I::text FROM new_rows'
            WHEN 'DELETE' THEN 'SELECT %1$I::text FROM old_rows'
            ELSE 'SELECT %1$I::text FROM new_rows UNION SELECT %1$I::text FROM old_rows'
        END || ') changed (key)', key_column) INTO keys;
    END IF;
    INSERT INTO hindsight_followed_row (model, path, key, due_at)
    SELECT label, parent_path, key, statement_timestamp() FROM unnest(keys) key ORDER BY key
    ON CONFLICT (model, path, key) DO UPDATE SET due_at = excluded.due_at;
    IF TG_OP IN ('DELETE', 'TRUNCATE') THEN
        -- The documents leave recall with their rows. A worker then erases what was derived from them.
        PERFORM FROM hindsight_bank WHERE id IN (
            SELECT bank_id FROM hindsight_followed_row WHERE model = label AND path = '' AND key = ANY(keys)
        ) ORDER BY id FOR NO KEY UPDATE;
        WITH gone AS (
            UPDATE hindsight_followed_row SET digest = '' WHERE model = label AND path = '' AND key = ANY(keys)
            RETURNING bank_id, model || ':' || key AS external_id
        ), deleted AS (
            DELETE FROM hindsight_document WHERE (bank_id, external_id) IN (SELECT * FROM gone)
            RETURNING id, bank_id, external_id
        )
        INSERT INTO hindsight_event (id, bank_id, document_id, action, actor, transport, details)
        SELECT gen_random_uuid(), bank_id, external_id, 'delete', '', 'database', jsonb_build_object(
            'change', 'document_deleted',
            'facts_removed', (SELECT count(*) FROM hindsight_unit WHERE document_id = deleted.id)
        ) FROM deleted;
    END IF;
    RETURN NULL;
END $_$;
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
CREATE FUNCTION public.hindsight_keys_came_or_went() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM hindsight_link_key(bank_id, key, hindsight_tag_set(tags), min(mentioned_at))
    FROM units WHERE key <> '' GROUP BY bank_id, key, hindsight_tag_set(tags) ORDER BY bank_id;
    RETURN NULL;
END $$;
CREATE FUNCTION public.hindsight_link_key(bank character varying, name character varying, scope character varying[], since timestamp with time zone) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    olds uuid[];
    news uuid[];
BEGIN
    PERFORM FROM hindsight_bank WHERE id = bank FOR NO KEY UPDATE;
    IF NOT FOUND THEN RETURN; END IF;
    since := coalesce((
        SELECT mentioned_at FROM hindsight_unit
        WHERE bank_id = bank AND key = name AND key <> '' AND hindsight_tag_set(tags) = scope
            AND invalidated_at IS NULL AND mentioned_at < since
        ORDER BY mentioned_at DESC LIMIT 1
    ), since);
    WITH items AS (
        SELECT array_agg(id ORDER BY position, created_at) AS facts, mentioned_at, min(created_at) AS created_at
        FROM hindsight_unit u
        WHERE bank_id = bank AND key = name AND key <> '' AND hindsight_tag_set(tags) = scope
            AND invalidated_at IS NULL AND mentioned_at >= since
        GROUP BY mentioned_at, coalesce((
            SELECT id FROM hindsight_passage p
            WHERE p.document_id = u.document_id AND p.position <= u.position AND starts_item
            ORDER BY p.position DESC LIMIT 1
        ), u.id)
    ), links AS (
        SELECT unnest(facts) AS old_id, successor
        FROM (SELECT facts, lead(facts[1]) OVER (ORDER BY mentioned_at, created_at) AS successor FROM items) ordered
    )
    SELECT array_agg(old_id), array_agg(successor) INTO olds, news FROM links;
    DELETE FROM hindsight_supersession WHERE id = ANY(ARRAY(
        SELECT s.id FROM unnest(olds, news) AS due (old_id, new_id),
            LATERAL (SELECT * FROM hindsight_supersession WHERE old_id = due.old_id OFFSET 0) s
        WHERE decided_by = 'key' AND undone_at IS NULL AND s.new_id IS DISTINCT FROM due.new_id
    ));
    INSERT INTO hindsight_supersession (old_id, new_id, decided_by)
    SELECT old_id, new_id, 'key' FROM unnest(olds, news) AS due (old_id, new_id) WHERE new_id IS NOT NULL
    ON CONFLICT DO NOTHING;
END $$;
CREATE FUNCTION public.hindsight_links_changed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM links) THEN RETURN NULL; END IF;
    PERFORM hindsight_bump(ARRAY(
        SELECT DISTINCT (bank_id, tags, fact_type, kind, 0)::hindsight_change
        FROM hindsight_unit, (
            SELECT CASE WHEN TG_OP = 'INSERT' AND bool_and(decided_by <> 'person') THEN 'added' ELSE 'edited' END
            FROM links
        ) change (kind)
        WHERE id = ANY(ARRAY(SELECT old_id FROM links))
    ));
    IF TG_OP = 'INSERT' THEN RETURN NULL; END IF;
    DELETE FROM hindsight_observation_source WHERE fact_id = ANY(ARRAY(
        WITH RECURSIVE later (id) AS (
            SELECT new_id FROM links WHERE undone_at IS NULL
            UNION SELECT new_id FROM later, LATERAL (
                SELECT new_id FROM hindsight_supersession WHERE old_id = later.id AND undone_at IS NULL OFFSET 0
            ) next
        ) SELECT id FROM later
    ));
    UPDATE hindsight_unit u SET consolidated_at = NULL
    WHERE id = ANY(ARRAY(SELECT old_id FROM links WHERE undone_at IS NULL)) AND consolidated_at IS NOT NULL
        AND EXISTS (SELECT FROM hindsight_bank WHERE id = u.bank_id);
    RETURN NULL;
END $$;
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
CREATE FUNCTION public.hindsight_unlink_edited() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    edited uuid[] := ARRAY(SELECT id FROM (
        SELECT id, bank_id, text, tags, key, mentioned_at, invalidated_at FROM new_units
        EXCEPT SELECT id, bank_id, text, tags, key, mentioned_at, invalidated_at FROM old_units
    ) changed);
BEGIN
    IF cardinality(edited) = 0 THEN RETURN NULL; END IF;
    DELETE FROM hindsight_supersession WHERE undone_at IS NULL AND (old_id = ANY(edited) OR new_id = ANY(edited));
    PERFORM hindsight_link_key(bank_id, key, hindsight_tag_set(tags), min(mentioned_at))
    FROM (SELECT * FROM old_units UNION ALL SELECT * FROM new_units) sides
    WHERE key <> '' AND (id IN (SELECT unnest(edited))) IS TRUE
    GROUP BY bank_id, key, hindsight_tag_set(tags) ORDER BY bank_id;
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
    revoked_at timestamp with time zone,
    rate_limit integer,
    window_requests integer DEFAULT 0 NOT NULL,
    window_started_at timestamp with time zone,
    CONSTRAINT hindsight_api_key_rate_limit_check CHECK ((rate_limit >= 0)),
    CONSTRAINT hindsight_api_key_window_requests_check CHECK ((window_requests >= 0))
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
    consolidation_strategies jsonb DEFAULT '[]'::jsonb NOT NULL,
    entities_allow_free_form boolean DEFAULT true NOT NULL,
    entity_labels jsonb DEFAULT '[]'::jsonb NOT NULL,
    http_options jsonb DEFAULT '{}'::jsonb NOT NULL,
    retain_chunk_size integer,
    retain_custom_instructions text DEFAULT ''::text NOT NULL,
    retain_default_strategy character varying(100) DEFAULT ''::character varying NOT NULL,
    retain_strategies jsonb DEFAULT '{}'::jsonb NOT NULL,
    log_reads boolean DEFAULT false NOT NULL,
    retention_days integer,
    CONSTRAINT hindsight_bank_daily_token_cap_check CHECK ((daily_token_cap >= 0)),
    CONSTRAINT hindsight_bank_empathy_check CHECK ((empathy >= 0)),
    CONSTRAINT hindsight_bank_literalism_check CHECK ((literalism >= 0)),
    CONSTRAINT hindsight_bank_retain_chunk_size_check CHECK ((retain_chunk_size >= 0)),
    CONSTRAINT hindsight_bank_retention_days_check CHECK ((retention_days >= 0)),
    CONSTRAINT hindsight_bank_skepticism_check CHECK ((skepticism >= 0))
);
CREATE TABLE public.hindsight_bank_alias (
    id bigint NOT NULL,
    alias character varying(256) NOT NULL,
    "primary" boolean NOT NULL,
    bank_id character varying(256) NOT NULL
);
ALTER TABLE public.hindsight_bank_alias ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_bank_alias_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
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
CREATE TABLE public.hindsight_deleted_document (
    id bigint NOT NULL,
    digest uuid NOT NULL,
    bank_id character varying(256) NOT NULL
);
ALTER TABLE public.hindsight_deleted_document ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_deleted_document_id_seq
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
    switched_at timestamp with time zone,
    reading jsonb DEFAULT '{}'::jsonb NOT NULL,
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
CREATE TABLE public.hindsight_event (
    id uuid NOT NULL,
    bank_id text NOT NULL,
    operation_id uuid,
    document_id text NOT NULL,
    action character varying(16) NOT NULL,
    actor character varying(300) NOT NULL,
    transport character varying(16) NOT NULL,
    details jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL
);
CREATE TABLE public.hindsight_followed_row (
    id bigint NOT NULL,
    model text NOT NULL,
    path text DEFAULT ''::text NOT NULL,
    key text NOT NULL,
    due_at timestamp with time zone,
    bank_id text DEFAULT ''::text NOT NULL,
    digest text DEFAULT ''::text NOT NULL,
    queued_at timestamp with time zone,
    forgotten boolean DEFAULT false NOT NULL,
    error text DEFAULT ''::text NOT NULL,
    expired_before timestamp with time zone
);
ALTER TABLE public.hindsight_followed_row ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_followed_row_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.hindsight_form_submission (
    digest character varying(64) NOT NULL,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL
);
CREATE TABLE public.hindsight_knowledge_node (
    id uuid NOT NULL,
    name character varying(256) NOT NULL,
    created_at timestamp with time zone NOT NULL,
    bank_id character varying(256) NOT NULL,
    mental_model_id uuid,
    parent_id uuid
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
    unit_id uuid NOT NULL,
    named_as character varying(200) DEFAULT ''::character varying NOT NULL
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
    actor character varying(300) DEFAULT ''::character varying NOT NULL,
    transport character varying(16) DEFAULT ''::character varying NOT NULL,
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
    document_id bigint NOT NULL,
    cut_version smallint DEFAULT 1 NOT NULL,
    fact_type character varying(16) DEFAULT ''::character varying NOT NULL,
    heading text DEFAULT ''::text NOT NULL,
    role character varying(16) DEFAULT ''::character varying NOT NULL,
    words text DEFAULT ''::text NOT NULL,
    key character varying(256) DEFAULT ''::character varying NOT NULL,
    corrected boolean DEFAULT false NOT NULL,
    strategy character varying(100) DEFAULT ''::character varying NOT NULL,
    CONSTRAINT hindsight_passage_cut_version_check CHECK ((cut_version >= 0))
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
CREATE TABLE public.hindsight_supersession (
    id bigint NOT NULL,
    decided_by character varying(8) NOT NULL,
    created_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    undone_at timestamp with time zone,
    new_id uuid NOT NULL,
    old_id uuid NOT NULL,
    CONSTRAINT hindsight_supersession_of_another CHECK ((NOT (old_id = new_id)))
);
ALTER TABLE public.hindsight_supersession ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.hindsight_supersession_id_seq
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
    label_tags character varying(256)[] DEFAULT '{}'::character varying(256)[] NOT NULL,
    key character varying(256) DEFAULT ''::character varying NOT NULL,
    role character varying(16) DEFAULT ''::character varying NOT NULL,
    CONSTRAINT hindsight_unit_proof_count_check CHECK ((proof_count >= 0)),
    CONSTRAINT hindsight_unit_type CHECK (((fact_type)::text = ANY ((ARRAY['world'::character varying, 'experience'::character varying, 'observation'::character varying])::text[])))
);
CREATE TABLE public.hindsight_unit_terms (
    unit_id uuid NOT NULL,
    terms bigint[] NOT NULL,
    fingerprint bigint,
    bank_id character varying(256) NOT NULL
);
CREATE TABLE public.hindsight_user_banks (
    user_id integer NOT NULL,
    banks character varying(256)[] NOT NULL
);
CREATE TABLE public.hindsight_webhook (
    id uuid NOT NULL,
    url character varying(2000) NOT NULL,
    secret character varying(500) NOT NULL,
    event_types character varying(40)[] NOT NULL,
    enabled boolean NOT NULL,
    method character varying(8) NOT NULL,
    timeout_seconds smallint NOT NULL,
    headers jsonb NOT NULL,
    params jsonb NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    bank_id character varying(256) NOT NULL,
    CONSTRAINT hindsight_webhook_timeout_seconds_check CHECK ((timeout_seconds >= 0))
);
CREATE TABLE public.hindsight_worker_pulse (
    host character varying(300) NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    lasts_seconds integer DEFAULT 150 NOT NULL,
    CONSTRAINT hindsight_worker_pulse_lasts_seconds_check CHECK ((lasts_seconds >= 0))
);
INSERT INTO public.auth_permission VALUES (1, 'Can add API key', 1, 'add_apikey');
INSERT INTO public.auth_permission VALUES (2, 'Can change API key', 1, 'change_apikey');
INSERT INTO public.auth_permission VALUES (3, 'Can delete API key', 1, 'delete_apikey');
INSERT INTO public.auth_permission VALUES (4, 'Can view API key', 1, 'view_apikey');
INSERT INTO public.auth_permission VALUES (5, 'Can add webhook', 3, 'add_webhook');
INSERT INTO public.auth_permission VALUES (6, 'Can change webhook', 3, 'change_webhook');
INSERT INTO public.auth_permission VALUES (7, 'Can delete webhook', 3, 'delete_webhook');
INSERT INTO public.auth_permission VALUES (8, 'Can view webhook', 3, 'view_webhook');
INSERT INTO public.auth_permission VALUES (9, 'Can add bank', 4, 'add_bank');
INSERT INTO public.auth_permission VALUES (10, 'Can change bank', 4, 'change_bank');
INSERT INTO public.auth_permission VALUES (11, 'Can delete bank', 4, 'delete_bank');
INSERT INTO public.auth_permission VALUES (12, 'Can view bank', 4, 'view_bank');
INSERT INTO public.auth_permission VALUES (13, 'Can add memory unit', 5, 'add_memoryunit');
INSERT INTO public.auth_permission VALUES (14, 'Can change memory unit', 5, 'change_memoryunit');
INSERT INTO public.auth_permission VALUES (15, 'Can delete memory unit', 5, 'delete_memoryunit');
INSERT INTO public.auth_permission VALUES (16, 'Can view memory unit', 5, 'view_memoryunit');
INSERT INTO public.auth_permission VALUES (17, 'Can add document', 8, 'add_document');
INSERT INTO public.auth_permission VALUES (18, 'Can change document', 8, 'change_document');
INSERT INTO public.auth_permission VALUES (19, 'Can delete document', 8, 'delete_document');
INSERT INTO public.auth_permission VALUES (20, 'Can view document', 8, 'view_document');
INSERT INTO public.auth_permission VALUES (21, 'Can add entity', 10, 'add_entity');
INSERT INTO public.auth_permission VALUES (22, 'Can change entity', 10, 'change_entity');
INSERT INTO public.auth_permission VALUES (23, 'Can delete entity', 10, 'delete_entity');
INSERT INTO public.auth_permission VALUES (24, 'Can view entity', 10, 'view_entity');
INSERT INTO public.auth_permission VALUES (25, 'Can add observation history', 15, 'add_observationhistory');
INSERT INTO public.auth_permission VALUES (26, 'Can change observation history', 15, 'change_observationhistory');
INSERT INTO public.auth_permission VALUES (27, 'Can delete observation history', 15, 'delete_observationhistory');
INSERT INTO public.auth_permission VALUES (28, 'Can view observation history', 15, 'view_observationhistory');
INSERT INTO public.auth_permission VALUES (29, 'Can add observation source', 16, 'add_observationsource');
INSERT INTO public.auth_permission VALUES (30, 'Can change observation source', 16, 'change_observationsource');
INSERT INTO public.auth_permission VALUES (31, 'Can delete observation source', 16, 'delete_observationsource');
INSERT INTO public.auth_permission VALUES (32, 'Can view observation source', 16, 'view_observationsource');
INSERT INTO public.auth_permission VALUES (33, 'Can add passage', 17, 'add_passage');
INSERT INTO public.auth_permission VALUES (34, 'Can change passage', 17, 'change_passage');
INSERT INTO public.auth_permission VALUES (35, 'Can delete passage', 17, 'delete_passage');
INSERT INTO public.auth_permission VALUES (36, 'Can view passage', 17, 'view_passage');
INSERT INTO public.auth_permission VALUES (37, 'Can add operation', 20, 'add_asyncoperation');
INSERT INTO public.auth_permission VALUES (38, 'Can change operation', 20, 'change_asyncoperation');
INSERT INTO public.auth_permission VALUES (39, 'Can delete operation', 20, 'delete_asyncoperation');
INSERT INTO public.auth_permission VALUES (40, 'Can view operation', 20, 'view_asyncoperation');
INSERT INTO public.auth_permission VALUES (41, 'Can add LLM call', 21, 'add_llmcall');
INSERT INTO public.auth_permission VALUES (42, 'Can change LLM call', 21, 'change_llmcall');
INSERT INTO public.auth_permission VALUES (43, 'Can delete LLM call', 21, 'delete_llmcall');
INSERT INTO public.auth_permission VALUES (44, 'Can view LLM call', 21, 'view_llmcall');
INSERT INTO public.auth_permission VALUES (45, 'Can view event', 28, 'view_event');
INSERT INTO public.auth_permission VALUES (46, 'Can add directive', 30, 'add_directive');
INSERT INTO public.auth_permission VALUES (47, 'Can change directive', 30, 'change_directive');
INSERT INTO public.auth_permission VALUES (48, 'Can delete directive', 30, 'delete_directive');
INSERT INTO public.auth_permission VALUES (49, 'Can view directive', 30, 'view_directive');
INSERT INTO public.auth_permission VALUES (50, 'Can add mental model', 31, 'add_mentalmodel');
INSERT INTO public.auth_permission VALUES (51, 'Can change mental model', 31, 'change_mentalmodel');
INSERT INTO public.auth_permission VALUES (52, 'Can delete mental model', 31, 'delete_mentalmodel');
INSERT INTO public.auth_permission VALUES (53, 'Can view mental model', 31, 'view_mentalmodel');
INSERT INTO public.auth_permission VALUES (54, 'Can add mental model history', 32, 'add_mentalmodelhistory');
INSERT INTO public.auth_permission VALUES (55, 'Can change mental model history', 32, 'change_mentalmodelhistory');
INSERT INTO public.auth_permission VALUES (56, 'Can delete mental model history', 32, 'delete_mentalmodelhistory');
INSERT INTO public.auth_permission VALUES (57, 'Can view mental model history', 32, 'view_mentalmodelhistory');
INSERT INTO public.auth_permission VALUES (58, 'Can add knowledge page', 34, 'add_knowledgenode');
INSERT INTO public.auth_permission VALUES (59, 'Can change knowledge page', 34, 'change_knowledgenode');
INSERT INTO public.auth_permission VALUES (60, 'Can delete knowledge page', 34, 'delete_knowledgenode');
INSERT INTO public.auth_permission VALUES (61, 'Can view knowledge page', 34, 'view_knowledgenode');
INSERT INTO public.auth_permission VALUES (62, 'Can add Scheduled task', 35, 'add_schedule');
INSERT INTO public.auth_permission VALUES (63, 'Can change Scheduled task', 35, 'change_schedule');
INSERT INTO public.auth_permission VALUES (64, 'Can delete Scheduled task', 35, 'delete_schedule');
INSERT INTO public.auth_permission VALUES (65, 'Can view Scheduled task', 35, 'view_schedule');
INSERT INTO public.auth_permission VALUES (66, 'Can add Task', 36, 'add_task');
INSERT INTO public.auth_permission VALUES (67, 'Can change Task', 36, 'change_task');
INSERT INTO public.auth_permission VALUES (68, 'Can delete Task', 36, 'delete_task');
INSERT INTO public.auth_permission VALUES (69, 'Can view Task', 36, 'view_task');
INSERT INTO public.auth_permission VALUES (70, 'Can add Failed task', 37, 'add_failure');
INSERT INTO public.auth_permission VALUES (71, 'Can change Failed task', 37, 'change_failure');
INSERT INTO public.auth_permission VALUES (72, 'Can delete Failed task', 37, 'delete_failure');
INSERT INTO public.auth_permission VALUES (73, 'Can view Failed task', 37, 'view_failure');
INSERT INTO public.auth_permission VALUES (74, 'Can add Successful task', 38, 'add_success');
INSERT INTO public.auth_permission VALUES (75, 'Can change Successful task', 38, 'change_success');
INSERT INTO public.auth_permission VALUES (76, 'Can delete Successful task', 38, 'delete_success');
INSERT INTO public.auth_permission VALUES (77, 'Can view Successful task', 38, 'view_success');
INSERT INTO public.auth_permission VALUES (78, 'Can add Queued task', 39, 'add_ormq');
INSERT INTO public.auth_permission VALUES (79, 'Can change Queued task', 39, 'change_ormq');
INSERT INTO public.auth_permission VALUES (80, 'Can delete Queued task', 39, 'delete_ormq');
INSERT INTO public.auth_permission VALUES (81, 'Can view Queued task', 39, 'view_ormq');
INSERT INTO public.auth_permission VALUES (82, 'Can add log entry', 40, 'add_logentry');
INSERT INTO public.auth_permission VALUES (83, 'Can change log entry', 40, 'change_logentry');
INSERT INTO public.auth_permission VALUES (84, 'Can delete log entry', 40, 'delete_logentry');
INSERT INTO public.auth_permission VALUES (85, 'Can view log entry', 40, 'view_logentry');
INSERT INTO public.auth_permission VALUES (86, 'Can add permission', 41, 'add_permission');
INSERT INTO public.auth_permission VALUES (87, 'Can change permission', 41, 'change_permission');
INSERT INTO public.auth_permission VALUES (88, 'Can delete permission', 41, 'delete_permission');
INSERT INTO public.auth_permission VALUES (89, 'Can view permission', 41, 'view_permission');
INSERT INTO public.auth_permission VALUES (90, 'Can add group', 42, 'add_group');
INSERT INTO public.auth_permission VALUES (91, 'Can change group', 42, 'change_group');
INSERT INTO public.auth_permission VALUES (92, 'Can delete group', 42, 'delete_group');
INSERT INTO public.auth_permission VALUES (93, 'Can view group', 42, 'view_group');
INSERT INTO public.auth_permission VALUES (94, 'Can add user', 43, 'add_user');
INSERT INTO public.auth_permission VALUES (95, 'Can change user', 43, 'change_user');
INSERT INTO public.auth_permission VALUES (96, 'Can delete user', 43, 'delete_user');
INSERT INTO public.auth_permission VALUES (97, 'Can view user', 43, 'view_user');
INSERT INTO public.auth_permission VALUES (98, 'Can add content type', 44, 'add_contenttype');
INSERT INTO public.auth_permission VALUES (99, 'Can change content type', 44, 'change_contenttype');
INSERT INTO public.auth_permission VALUES (100, 'Can delete content type', 44, 'delete_contenttype');
INSERT INTO public.auth_permission VALUES (101, 'Can view content type', 44, 'view_contenttype');
INSERT INTO public.auth_permission VALUES (102, 'Can add session', 45, 'add_session');
INSERT INTO public.auth_permission VALUES (103, 'Can change session', 45, 'change_session');
INSERT INTO public.auth_permission VALUES (104, 'Can delete session', 45, 'delete_session');
INSERT INTO public.auth_permission VALUES (105, 'Can view session', 45, 'view_session');
INSERT INTO public.django_content_type VALUES (1, 'hindsight_server', 'apikey');
INSERT INTO public.django_content_type VALUES (2, 'hindsight_server', 'userbanks');
INSERT INTO public.django_content_type VALUES (3, 'hindsight_server', 'webhook');
INSERT INTO public.django_content_type VALUES (4, 'hindsight_memory', 'bank');
INSERT INTO public.django_content_type VALUES (5, 'hindsight_memory', 'memoryunit');
INSERT INTO public.django_content_type VALUES (6, 'hindsight_memory', 'workerpulse');
INSERT INTO public.django_content_type VALUES (7, 'hindsight_memory', 'bankcounter');
INSERT INTO public.django_content_type VALUES (8, 'hindsight_memory', 'document');
INSERT INTO public.django_content_type VALUES (9, 'hindsight_memory', 'embeddingspace');
INSERT INTO public.django_content_type VALUES (10, 'hindsight_memory', 'entity');
INSERT INTO public.django_content_type VALUES (11, 'hindsight_memory', 'unitterms');
INSERT INTO public.django_content_type VALUES (12, 'hindsight_memory', 'embedding');
INSERT INTO public.django_content_type VALUES (13, 'hindsight_memory', 'causallink');
INSERT INTO public.django_content_type VALUES (14, 'hindsight_memory', 'mention');
INSERT INTO public.django_content_type VALUES (15, 'hindsight_memory', 'observationhistory');
INSERT INTO public.django_content_type VALUES (16, 'hindsight_memory', 'observationsource');
INSERT INTO public.django_content_type VALUES (17, 'hindsight_memory', 'passage');
INSERT INTO public.django_content_type VALUES (18, 'hindsight_memory', 'scoperevision');
INSERT INTO public.django_content_type VALUES (19, 'hindsight_memory', 'termcount');
INSERT INTO public.django_content_type VALUES (20, 'hindsight_memory', 'asyncoperation');
INSERT INTO public.django_content_type VALUES (21, 'hindsight_memory', 'llmcall');
INSERT INTO public.django_content_type VALUES (22, 'hindsight_memory', 'inflightoperation');
INSERT INTO public.django_content_type VALUES (23, 'hindsight_memory', 'overview');
INSERT INTO public.django_content_type VALUES (24, 'hindsight_memory', 'bankalias');
INSERT INTO public.django_content_type VALUES (25, 'hindsight_memory', 'deleteddocument');
INSERT INTO public.django_content_type VALUES (26, 'hindsight_memory', 'followedrow');
INSERT INTO public.django_content_type VALUES (27, 'hindsight_memory', 'supersession');
INSERT INTO public.django_content_type VALUES (28, 'hindsight_memory', 'event');
INSERT INTO public.django_content_type VALUES (29, 'hindsight_memory', 'formsubmission');
INSERT INTO public.django_content_type VALUES (30, 'hindsight_consolidation', 'directive');
INSERT INTO public.django_content_type VALUES (31, 'hindsight_consolidation', 'mentalmodel');
INSERT INTO public.django_content_type VALUES (32, 'hindsight_consolidation', 'mentalmodelhistory');
INSERT INTO public.django_content_type VALUES (33, 'hindsight_consolidation', 'stalementalmodel');
INSERT INTO public.django_content_type VALUES (34, 'hindsight_consolidation', 'knowledgenode');
INSERT INTO public.django_content_type VALUES (35, 'django_q', 'schedule');
INSERT INTO public.django_content_type VALUES (36, 'django_q', 'task');
INSERT INTO public.django_content_type VALUES (37, 'django_q', 'failure');
INSERT INTO public.django_content_type VALUES (38, 'django_q', 'success');
INSERT INTO public.django_content_type VALUES (39, 'django_q', 'ormq');
INSERT INTO public.django_content_type VALUES (40, 'admin', 'logentry');
INSERT INTO public.django_content_type VALUES (41, 'auth', 'permission');
INSERT INTO public.django_content_type VALUES (42, 'auth', 'group');
INSERT INTO public.django_content_type VALUES (43, 'auth', 'user');
INSERT INTO public.django_content_type VALUES (44, 'contenttypes', 'contenttype');
INSERT INTO public.django_content_type VALUES (45, 'sessions', 'session');
INSERT INTO public.django_migrations VALUES (1, 'contenttypes', '0001_initial', '2026-12-26 21:41:17.007239+00');
INSERT INTO public.django_migrations VALUES (2, 'auth', '0001_initial', '2026-12-26 21:41:17.058607+00');
INSERT INTO public.django_migrations VALUES (3, 'admin', '0001_initial', '2026-12-26 21:41:17.078506+00');
INSERT INTO public.django_migrations VALUES (4, 'admin', '0002_logentry_remove_auto_add', '2026-12-26 21:41:17.089597+00');
INSERT INTO public.django_migrations VALUES (5, 'admin', '0003_logentry_add_action_flag_choices', '2026-12-26 21:41:17.101269+00');
INSERT INTO public.django_migrations VALUES (6, 'contenttypes', '0002_remove_content_type_name', '2026-12-26 21:41:17.127933+00');
INSERT INTO public.django_migrations VALUES (7, 'auth', '0002_alter_permission_name_max_length', '2026-12-26 21:41:17.145517+00');
INSERT INTO public.django_migrations VALUES (8, 'auth', '0003_alter_user_email_max_length', '2026-12-26 21:41:17.15927+00');
INSERT INTO public.django_migrations VALUES (9, 'auth', '0004_alter_user_username_opts', '2026-12-26 21:41:17.170924+00');
INSERT INTO public.django_migrations VALUES (10, 'auth', '0005_alter_user_last_login_null', '2026-12-26 21:41:17.183998+00');
INSERT INTO public.django_migrations VALUES (11, 'auth', '0006_require_contenttypes_0002', '2026-12-26 21:41:17.18609+00');
INSERT INTO public.django_migrations VALUES (12, 'auth', '0007_alter_validators_add_error_messages', '2026-12-26 21:41:17.197414+00');
INSERT INTO public.django_migrations VALUES (13, 'auth', '0008_alter_user_username_max_length', '2026-12-26 21:41:17.213034+00');
INSERT INTO public.django_migrations VALUES (14, 'auth', '0009_alter_user_last_name_max_length', '2026-12-26 21:41:17.226354+00');
INSERT INTO public.django_migrations VALUES (15, 'auth', '0010_alter_group_name_max_length', '2026-12-26 21:41:17.240165+00');
INSERT INTO public.django_migrations VALUES (16, 'auth', '0011_update_proxy_permissions', '2026-12-26 21:41:17.251155+00');
INSERT INTO public.django_migrations VALUES (17, 'auth', '0012_alter_user_first_name_max_length', '2026-12-26 21:41:17.266874+00');
INSERT INTO public.django_migrations VALUES (18, 'django_q', '0001_initial', '2026-12-26 21:41:17.279388+00');
INSERT INTO public.django_migrations VALUES (19, 'django_q', '0002_auto_20150630_1624', '2026-12-26 21:41:17.286625+00');
INSERT INTO public.django_migrations VALUES (20, 'django_q', '0003_auto_20150708_1326', '2026-12-26 21:41:17.305853+00');
INSERT INTO public.django_migrations VALUES (21, 'django_q', '0004_auto_20150710_1043', '2026-12-26 21:41:17.313941+00');
INSERT INTO public.django_migrations VALUES (22, 'django_q', '0005_auto_20150718_1506', '2026-12-26 21:41:17.32218+00');
INSERT INTO public.django_migrations VALUES (23, 'django_q', '0006_auto_20150805_1817', '2026-12-26 21:41:17.328844+00');
INSERT INTO public.django_migrations VALUES (24, 'django_q', '0007_ormq', '2026-12-26 21:41:17.334877+00');
INSERT INTO public.django_migrations VALUES (25, 'django_q', '0008_auto_20160224_1026', '2026-12-26 21:41:17.339034+00');
INSERT INTO public.django_migrations VALUES (26, 'django_q', '0009_auto_20171009_0915', '2026-12-26 21:41:17.346472+00');
INSERT INTO public.django_migrations VALUES (27, 'django_q', '0010_auto_20200610_0856', '2026-12-26 21:41:17.361842+00');
INSERT INTO public.django_migrations VALUES (28, 'django_q', '0011_auto_20200628_1055', '2026-12-26 21:41:17.369078+00');
INSERT INTO public.django_migrations VALUES (29, 'django_q', '0012_auto_20200702_1608', '2026-12-26 21:41:17.372988+00');
INSERT INTO public.django_migrations VALUES (30, 'django_q', '0013_task_attempt_count', '2026-12-26 21:41:17.380508+00');
INSERT INTO public.django_migrations VALUES (31, 'django_q', '0014_schedule_cluster', '2026-12-26 21:41:17.38537+00');
INSERT INTO public.django_migrations VALUES (32, 'django_q', '0015_alter_schedule_schedule_type', '2026-12-26 21:41:17.390957+00');
INSERT INTO public.django_migrations VALUES (33, 'django_q', '0016_schedule_intended_date_kwarg', '2026-12-26 21:41:17.396014+00');
INSERT INTO public.django_migrations VALUES (34, 'django_q', '0017_task_cluster_alter', '2026-12-26 21:41:17.40759+00');
INSERT INTO public.django_migrations VALUES (35, 'django_q', '0018_task_success_index', '2026-12-26 21:41:17.415732+00');
INSERT INTO public.django_migrations VALUES (36, 'django_q', '0019_alter_task_options_alter_ormq_key_alter_ormq_lock_and_more', '2026-12-26 21:41:17.491557+00');
INSERT INTO public.django_migrations VALUES (37, 'hindsight_memory', '0001_initial', '2026-12-26 21:41:18.233342+00');
INSERT INTO public.django_migrations VALUES (38, 'hindsight_memory', '0002_rules', '2026-12-26 21:41:18.2649+00');
INSERT INTO public.django_migrations VALUES (39, 'hindsight_memory', '0003_ledger', '2026-12-26 21:41:18.272881+00');
INSERT INTO public.django_migrations VALUES (40, 'hindsight_memory', '0004_admin_pages', '2026-12-26 21:41:18.293461+00');
INSERT INTO public.django_migrations VALUES (41, 'hindsight_memory', '0005_token_signs', '2026-12-26 21:41:18.306942+00');
INSERT INTO public.django_migrations VALUES (42, 'hindsight_memory', '0006_admin_indexes', '2026-12-26 21:41:18.337741+00');
INSERT INTO public.django_migrations VALUES (43, 'hindsight_memory', '0007_operation_types_from_kinds', '2026-12-26 21:41:18.350571+00');
INSERT INTO public.django_migrations VALUES (44, 'hindsight_memory', '0008_strategies_and_aliases', '2026-12-26 21:41:18.565187+00');
INSERT INTO public.django_migrations VALUES (45, 'hindsight_consolidation', '0001_initial', '2026-12-26 21:41:18.662498+00');
INSERT INTO public.django_migrations VALUES (46, 'hindsight_consolidation', '0002_rules', '2026-12-26 21:41:18.670301+00');
INSERT INTO public.django_migrations VALUES (47, 'hindsight_consolidation', '0003_admin_pages', '2026-12-26 21:41:18.67324+00');
INSERT INTO public.django_migrations VALUES (48, 'hindsight_consolidation', '0004_knowledge_pages', '2026-12-26 21:41:18.707522+00');
INSERT INTO public.django_migrations VALUES (49, 'hindsight_memory', '0009_deleted_documents', '2026-12-26 21:41:18.738657+00');
INSERT INTO public.django_migrations VALUES (50, 'hindsight_memory', '0010_followed_rows', '2026-12-26 21:41:18.756619+00');
INSERT INTO public.django_migrations VALUES (51, 'hindsight_memory', '0011_supersession', '2026-12-26 21:41:18.890985+00');
INSERT INTO public.django_migrations VALUES (52, 'hindsight_memory', '0012_large_retains_and_model_switches', '2026-12-26 21:41:18.92375+00');
INSERT INTO public.django_migrations VALUES (53, 'hindsight_memory', '0013_turns', '2026-12-26 21:41:19.044576+00');
INSERT INTO public.django_migrations VALUES (54, 'hindsight_memory', '0014_passage_key', '2026-12-26 21:41:19.217167+00');
INSERT INTO public.django_migrations VALUES (55, 'hindsight_memory', '0015_pulse_length', '2026-12-26 21:41:19.222291+00');
INSERT INTO public.django_migrations VALUES (56, 'hindsight_memory', '0016_events_and_retention', '2026-12-26 21:41:19.320159+00');
INSERT INTO public.django_migrations VALUES (57, 'hindsight_memory', '0017_passage_strategy', '2026-12-26 21:41:19.360786+00');
INSERT INTO public.django_migrations VALUES (58, 'hindsight_memory', '0018_camel_case_keywords', '2026-12-26 21:41:19.366499+00');
INSERT INTO public.django_migrations VALUES (59, 'hindsight_memory', '0019_form_submissions', '2026-12-26 21:41:19.372829+00');
INSERT INTO public.django_migrations VALUES (60, 'hindsight_memory', '0020_operation_actor', '2026-12-26 21:41:19.407217+00');
INSERT INTO public.django_migrations VALUES (61, 'hindsight_memory', '0021_space_reading', '2026-12-26 21:41:19.413211+00');
INSERT INTO public.django_migrations VALUES (62, 'hindsight_memory', '0022_decimal_commas', '2026-12-26 21:41:19.416227+00');
INSERT INTO public.django_migrations VALUES (63, 'hindsight_server', '0001_initial', '2026-12-26 21:41:19.426326+00');
INSERT INTO public.django_migrations VALUES (64, 'hindsight_server', '0002_rate_limits', '2026-12-26 21:41:19.436654+00');
INSERT INTO public.django_migrations VALUES (65, 'hindsight_server', '0003_user_banks', '2026-12-26 21:41:19.451256+00');
INSERT INTO public.django_migrations VALUES (66, 'hindsight_server', '0004_webhooks', '2026-12-26 21:41:19.487399+00');
INSERT INTO public.django_migrations VALUES (67, 'sessions', '0001_initial', '2026-12-26 21:41:19.495779+00');
INSERT INTO public.django_q_ormq VALUES (1, 'default', 'gAWVGwEAAAAAAAB9lCiMAmlklIwgZGU3OTA1YmI5NzE4NDBjZWI3ZjkwMWExNjBmOTFiODCUjARuYW1llIweYmx1ZWJpcmQtYWxhYmFtYS12aWRlby1hbGFuaW5llIwEZnVuY5SMHW1lbW9yeS5vcGVyYXRpb25zLnJ1bm5lci53b3JrlIwEYXJnc5QpjARzYXZllImMBHN5bmOUiYwHdGltZW91dJRNJgeMC2Fja19mYWlsdXJllIiMBmt3YXJnc5R9lIwHc3RhcnRlZJSMCGRhdGV0aW1llIwIZGF0ZXRpbWWUk5RDCgfqDBoVKRULJzeUaA-MCHRpbWV6b25llJOUaA-MCXRpbWVkZWx0YZSTlEsASwBLAIeUUpSFlFKUhpRSlHUu:1xhZVx:eHbmAZ5bxRVEjkV4h677Ias1n4aMq41_96csGQkFyI8', '2026-12-26 21:41:21.731346+00');
INSERT INTO public.django_q_ormq VALUES (2, 'default', 'gAWVFwEAAAAAAAB9lCiMAmlklIwgZTI1Y2RiNmFiNjM3NDNiZWIwZjMwYzFkYWUwMDAzYTKUjARuYW1llIwaYXZvY2Fkby1sb25kb24tZ2VlLWF2b2NhZG-UjARmdW5jlIwdbWVtb3J5Lm9wZXJhdGlvbnMucnVubmVyLndvcmuUjARhcmdzlCmMBHNhdmWUiYwEc3luY5SJjAd0aW1lb3V0lE0mB4wLYWNrX2ZhaWx1cmWUiIwGa3dhcmdzlH2UjAdzdGFydGVklIwIZGF0ZXRpbWWUjAhkYXRldGltZZSTlEMKB-oMGhUpFQ0Z45RoD4wIdGltZXpvbmWUk5RoD4wJdGltZWRlbHRhlJOUSwBLAEsAh5RSlIWUUpSGlFKUdS4:1xhZVx:xa6kvdPjlnShXu53f7kY3DLHz8G6o_8dIr3t-VSaxeQ', '2026-12-26 21:41:21.858848+00');
INSERT INTO public.django_q_ormq VALUES (3, 'default', 'gAWVGAEAAAAAAAB9lCiMAmlklIwgMzIxNzY3NzUzOTk3NDg0N2I5ODIyMGYwZmFlNjk5Y2GUjARuYW1llIwbZWFydGgtb2N0b2Jlci12ZW51cy1mcmVkZGlllIwEZnVuY5SMHW1lbW9yeS5vcGVyYXRpb25zLnJ1bm5lci53b3JrlIwEYXJnc5QpjARzYXZllImMBHN5bmOUiYwHdGltZW91dJRNJgeMC2Fja19mYWlsdXJllIiMBmt3YXJnc5R9lIwHc3RhcnRlZJSMCGRhdGV0aW1llIwIZGF0ZXRpbWWUk5RDCgfqDBoVKRkDK1eUaA-MCHRpbWV6b25llJOUaA-MCXRpbWVkZWx0YZSTlEsASwBLAIeUUpSFlFKUhpRSlHUu:1xhZW1:IXCQQ4bIbCie4vdCJr9jyQGs0zXOLsCOADAX6lxOCOE', '2026-12-26 21:41:25.207917+00');
INSERT INTO public.django_q_schedule VALUES (1, 'memory.operations.tick.tick', NULL, NULL, NULL, 'I', -1, '2026-12-26 21:41:19.565615+00', NULL, 'Hindsight tick', 1, NULL, NULL, NULL);
INSERT INTO public.hindsight_bank VALUES ('harbour', '', 'Run the harbour office.', '', '', 'facts', true, 3, 3, 3, NULL, '2026-12-26 21:41:21.281001+00', '2026-12-26 21:41:21.2839+00', '[]', true, '[]', '{}', NULL, '', '', '{}', false, NULL);
INSERT INTO public.hindsight_bank_counter VALUES ('harbour', 6, 6, 31);
INSERT INTO public.hindsight_directive VALUES ('6f54e38f-a473-4f91-87a0-aa298ce49669', 'Brief', 'Answer in one line.', 0, true, '{}', '2026-12-26 21:41:21.848188+00', '2026-12-26 21:41:21.848209+00', 'harbour');
INSERT INTO public.hindsight_document VALUES (1, 'a', '{ferry}', '2026-12-26 21:41:21.289622+00', '2026-12-26 21:41:21.705112+00', '2026-12-26 21:41:21.705112+00', 'harbour');
INSERT INTO public.hindsight_document VALUES (2, 'b', '{ferry}', '2026-12-26 21:41:21.734686+00', '2026-12-26 21:41:21.739283+00', '2026-12-26 21:41:21.739283+00', 'harbour');
INSERT INTO public.hindsight_document VALUES (3, 'chat', '{}', '2026-12-26 21:41:21.750153+00', '2026-12-26 21:41:21.760122+00', '2026-12-26 21:41:21.760122+00', 'harbour');
INSERT INTO public.hindsight_document VALUES (4, 'fuel', '{}', '2026-12-26 21:41:21.778227+00', '2026-12-26 21:41:21.785661+00', '2026-12-26 21:41:21.785661+00', 'harbour');
INSERT INTO public.hindsight_embedding VALUES ('[0.058807373,0.0060043335,0.048706055,-0.0051727295,0.041534424,0.07006836,0.00793457,0.046081543,-0.08294678,-0.06335449,-0.016113281,-0.0023498535,-0.027420044,0.0006155968,-0.053741455,-0.030471802,-0.06665039,-0.012748718,-0.052856445,-0.026473999,0.028564453,0.02407837,-0.01725769,-0.07354736,0.040649414,0.011260986,0.029586792,-0.025360107,-0.0010290146,-0.06518555,-0.046875,0.016738892,-0.14428711,0.016815186,0.03781128,0.10119629,0.0023517609,-0.028274536,-0.0015983582,0.00075912476,0.09197998,-0.01889038,0.016296387,0.031829834,-0.010665894,0.014755249,0.06390381,-0.034729004,-0.01878357,0.04748535,-0.010757446,-0.008918762,-0.007987976,0.032562256,-0.016937256,-0.071899414,0.031585693,-0.05935669,-0.011077881,0.0015630722,0.048583984,0.047973633,-0.05984497,0.0016822815,-0.027420044,-0.018875122,-0.03125,-0.048706055,-0.0362854,-0.012634277,0.08874512,0.01234436,-0.03692627,-0.07702637,0.03427124,-0.037841797,0.0065307617,-0.033081055,-0.0657959,0.025497437,-0.004562378,0.02470398,-0.023361206,0.071899414,-0.003704071,-0.028076172,0.01676941,0.030303955,-0.013763428,0.09661865,0.019470215,0.01133728,-0.0046081543,0.051757812,-0.09667969,0.011665344,-0.037231445,0.05557251,-0.007850647,0.040771484,0.044525146,0.06008911,-0.046813965,0.021118164,-0.007118225,-0.006641388,0.024871826,0.0039787292,-0.043518066,-0.09136963,0.014678955,-0.0026931763,-0.025146484,-0.019607544,-0.036743164,-0.028396606,-0.060638428,-0.019577026,0.027389526,0.040496826,0.053497314,0.014122009,0.06756592,0.011131287,-0.053771973,0.09729004,0.013786316,-0,-0.07775879,0.003862381,0.0075149536,-0.013534546,0.10736084,-0.05255127,-0.07409668,0.07952881,-0.044036865,-0.046875,-0.12164307,-0.060546875,-0.035980225,-0.121398926,-0.019088745,-0.07952881,0.07196045,-0.009086609,-0.042236328,-0.11505127,0.058380127,0.027450562,-0.016036987,-0.060333252,-0.07220459,0.006084442,-0.06829834,0.040161133,0.036956787,0.033966064,-0.038146973,0.027130127,0.0074768066,0.0026855469,0.06323242,0.025375366,-0.0087890625,-0.009880066,-0.049041748,-0.04812622,-0.05532837,-0.05505371,-0.04156494,0.040374756,0.03555298,-0.03125,0.058624268,-0.04776001,0.042907715,0.028396606,0.03817749,-0.028305054,0.016296387,0.055419922,-0.010879517,-0.07977295,-0.014625549,0.03768921,-0.019424438,0.03491211,0.076049805,0.006313324,0.056549072,-0.011497498,0.06402588,0.022216797,0.04498291,-0.06866455,0.03237915,-0.0039978027,0.0009198189,0.00037002563,0.036621094,-0.010910034,0.06402588,0.08758545,0.021514893,-0.045288086,0.10675049,0.0042152405,0.001036644,0.08728027,-0.041015625,0.02859497,0.1282959,-0.070739746,0.011779785,-0.07086182,-0.060424805,-0.00048446655,0.0032539368,0.035064697,-0.02293396,-0.0758667,-0.04248047,0,0.02734375,-0.021728516,-0.011146545,-0.06286621,-0.047210693,-0.007194519,0.101867676,0.042999268,-0.03933716,0.033843994,-0.121154785,-0.051971436,0.0904541,-0.00022697449,-0.01777649,-0.03390503,0.10534668,0.019302368,0.05303955,0.016601562,0.03643799,0.006702423,-0.07366943,0.084472656,-0.009674072,-0.036956787,0.08795166,-0.022003174,-0.0001809597,-0.025161743,0.043884277,-0.05822754,0.03012085,0.045532227,-0.09790039,0.06488037,0.05444336,0.07611084,0.02911377,0.048950195,0.05203247,-0.14160156,0.04736328,0.012619019,-0.007282257,0.05633545,-0.03237915,0.11151123,-0.05166626,0.103271484,0.1027832,0.011062622,0.0011949539,0.008346558,0.052520752,0.06359863,-0.028808594,-0.011146545,-0.0013895035,-0.0068740845,0.044006348,0.015686035,-0.021469116,-0.008560181,0.016204834,-0.007873535,0.012931824,0.008773804,-0.10656738,-0.1104126,-0.048828125,-0.022766113,-0.116882324,-0.07910156,-0.053894043,-0.055358887,-0.0024299622,0.042175293,0.052581787,-0.0075035095,-0.044677734,-0.057739258,-0.008804321,0.017547607,0.030532837,-0.087524414,0.1616211,-0.015686035,0.10003662,0.006702423,0.095336914,0.047943115,-0.004508972,-0.013671875,-0.05328369,-0,0.027160645,-0.02947998,0.064453125,-0.0368042,-0.030670166,-0.013320923,0.12347412,0.097839355,-0.051818848,0.08453369,0.066589355,-0.027709961,-0.031158447,-0.0058021545,0.039215088,-0.0015678406,0.04727173,-0.057495117,-0.001329422,-0.030578613,-0.06951904,-0.013412476,0.020370483,-0.0077667236,-0.02571106,-0.025878906,-0.014640808,0.022094727,0.05291748,-0.11022949,0.08685303,0.014785767,-0.064208984,-0.027664185,-0.058044434,0.02293396,0.047332764,0.005180359,0.04321289,0.0064849854,0.026306152,0.077697754,-0.035980225,0.06414795,-0.026184082,0.021865845,0.013961792,0.07745361,-0.0042686462,-0.042877197,0.046325684,0.03842163,-0.019363403,0.040100098,-0.026824951,-0.056610107,0.030426025,-0.011962891,-0.07342529,0.10083008,0.074279785,0.12634277,0.0008111,-0.01084137]', 1, '61bd41f9-7dca-4583-8884-a0b9795c41f9', '\xb20194e83eb6487c91251a6c6cb713b66900ce0f38126416a3f25951a74cff6adf257b4c810f33f4d7748d2a1dd5f5debeba14e932bce4982b65dfd94c6167f719828a1c141aec5dc5b2e870a34db402912d7768b01a6af8ab5ea35b5fd320872d040f83d1b6920c87f2f3340b7303f56000dc1dbe2f92f8a93f9068d72a0d3cd7b17db5510f1bf82760b3da1e90b01c');
INSERT INTO public.hindsight_embedding VALUES ('[0.058807373,0.0060043335,0.048706055,-0.0051727295,0.041534424,0.07006836,0.00793457,0.046081543,-0.08294678,-0.06335449,-0.016113281,-0.0023498535,-0.027420044,0.0006155968,-0.053741455,-0.030471802,-0.06665039,-0.012748718,-0.052856445,-0.026473999,0.028564453,0.02407837,-0.01725769,-0.07354736,0.040649414,0.011260986,0.029586792,-0.025360107,-0.0010290146,-0.06518555,-0.046875,0.016738892,-0.14428711,0.016815186,0.03781128,0.10119629,0.0023517609,-0.028274536,-0.0015983582,0.00075912476,0.09197998,-0.01889038,0.016296387,0.031829834,-0.010665894,0.014755249,0.06390381,-0.034729004,-0.01878357,0.04748535,-0.010757446,-0.008918762,-0.007987976,0.032562256,-0.016937256,-0.071899414,0.031585693,-0.05935669,-0.011077881,0.0015630722,0.048583984,0.047973633,-0.05984497,0.0016822815,-0.027420044,-0.018875122,-0.03125,-0.048706055,-0.0362854,-0.012634277,0.08874512,0.01234436,-0.03692627,-0.07702637,0.03427124,-0.037841797,0.0065307617,-0.033081055,-0.0657959,0.025497437,-0.004562378,0.02470398,-0.023361206,0.071899414,-0.003704071,-0.028076172,0.01676941,0.030303955,-0.013763428,0.09661865,0.019470215,0.01133728,-0.0046081543,0.051757812,-0.09667969,0.011665344,-0.037231445,0.05557251,-0.007850647,0.040771484,0.044525146,0.06008911,-0.046813965,0.021118164,-0.007118225,-0.006641388,0.024871826,0.0039787292,-0.043518066,-0.09136963,0.014678955,-0.0026931763,-0.025146484,-0.019607544,-0.036743164,-0.028396606,-0.060638428,-0.019577026,0.027389526,0.040496826,0.053497314,0.014122009,0.06756592,0.011131287,-0.053771973,0.09729004,0.013786316,-0,-0.07775879,0.003862381,0.0075149536,-0.013534546,0.10736084,-0.05255127,-0.07409668,0.07952881,-0.044036865,-0.046875,-0.12164307,-0.060546875,-0.035980225,-0.121398926,-0.019088745,-0.07952881,0.07196045,-0.009086609,-0.042236328,-0.11505127,0.058380127,0.027450562,-0.016036987,-0.060333252,-0.07220459,0.006084442,-0.06829834,0.040161133,0.036956787,0.033966064,-0.038146973,0.027130127,0.0074768066,0.0026855469,0.06323242,0.025375366,-0.0087890625,-0.009880066,-0.049041748,-0.04812622,-0.05532837,-0.05505371,-0.04156494,0.040374756,0.03555298,-0.03125,0.058624268,-0.04776001,0.042907715,0.028396606,0.03817749,-0.028305054,0.016296387,0.055419922,-0.010879517,-0.07977295,-0.014625549,0.03768921,-0.019424438,0.03491211,0.076049805,0.006313324,0.056549072,-0.011497498,0.06402588,0.022216797,0.04498291,-0.06866455,0.03237915,-0.0039978027,0.0009198189,0.00037002563,0.036621094,-0.010910034,0.06402588,0.08758545,0.021514893,-0.045288086,0.10675049,0.0042152405,0.001036644,0.08728027,-0.041015625,0.02859497,0.1282959,-0.070739746,0.011779785,-0.07086182,-0.060424805,-0.00048446655,0.0032539368,0.035064697,-0.02293396,-0.0758667,-0.04248047,0,0.02734375,-0.021728516,-0.011146545,-0.06286621,-0.047210693,-0.007194519,0.101867676,0.042999268,-0.03933716,0.033843994,-0.121154785,-0.051971436,0.0904541,-0.00022697449,-0.01777649,-0.03390503,0.10534668,0.019302368,0.05303955,0.016601562,0.03643799,0.006702423,-0.07366943,0.084472656,-0.009674072,-0.036956787,0.08795166,-0.022003174,-0.0001809597,-0.025161743,0.043884277,-0.05822754,0.03012085,0.045532227,-0.09790039,0.06488037,0.05444336,0.07611084,0.02911377,0.048950195,0.05203247,-0.14160156,0.04736328,0.012619019,-0.007282257,0.05633545,-0.03237915,0.11151123,-0.05166626,0.103271484,0.1027832,0.011062622,0.0011949539,0.008346558,0.052520752,0.06359863,-0.028808594,-0.011146545,-0.0013895035,-0.0068740845,0.044006348,0.015686035,-0.021469116,-0.008560181,0.016204834,-0.007873535,0.012931824,0.008773804,-0.10656738,-0.1104126,-0.048828125,-0.022766113,-0.116882324,-0.07910156,-0.053894043,-0.055358887,-0.0024299622,0.042175293,0.052581787,-0.0075035095,-0.044677734,-0.057739258,-0.008804321,0.017547607,0.030532837,-0.087524414,0.1616211,-0.015686035,0.10003662,0.006702423,0.095336914,0.047943115,-0.004508972,-0.013671875,-0.05328369,-0,0.027160645,-0.02947998,0.064453125,-0.0368042,-0.030670166,-0.013320923,0.12347412,0.097839355,-0.051818848,0.08453369,0.066589355,-0.027709961,-0.031158447,-0.0058021545,0.039215088,-0.0015678406,0.04727173,-0.057495117,-0.001329422,-0.030578613,-0.06951904,-0.013412476,0.020370483,-0.0077667236,-0.02571106,-0.025878906,-0.014640808,0.022094727,0.05291748,-0.11022949,0.08685303,0.014785767,-0.064208984,-0.027664185,-0.058044434,0.02293396,0.047332764,0.005180359,0.04321289,0.0064849854,0.026306152,0.077697754,-0.035980225,0.06414795,-0.026184082,0.021865845,0.013961792,0.07745361,-0.0042686462,-0.042877197,0.046325684,0.03842163,-0.019363403,0.040100098,-0.026824951,-0.056610107,0.030426025,-0.011962891,-0.07342529,0.10083008,0.074279785,0.12634277,0.0008111,-0.01084137]', 1, 'e41d2e53-9e30-409a-a7c4-d0546c91a6ad', '\xb20194e83eb6487c91251a6c6cb713b66900ce0f38126416a3f25951a74cff6adf257b4c810f33f4d7748d2a1dd5f5debeba14e932bce4982b65dfd94c6167f719828a1c141aec5dc5b2e870a34db402912d7768b01a6af8ab5ea35b5fd320872d040f83d1b6920c87f2f3340b7303f56000dc1dbe2f92f8a93f9068d72a0d3cd7b17db5510f1bf82760b3da1e90b01c');
INSERT INTO public.hindsight_embedding VALUES ('[-0.024993896,0.11553955,0.004184723,0.02658081,-0.0041389465,0.055664062,0.021026611,0.04421997,-0.022918701,0.009002686,-0.07897949,-0.11981201,-0.02079773,-0.030883789,-0.015930176,0.0030097961,-0.033996582,-0.014549255,0.03164673,-0.034484863,-0.058044434,0.044891357,-0.04534912,-0.019714355,-0.028640747,-0.052368164,-0.02734375,0.0037117004,-0.0010995865,-0.08886719,-0.05618286,0.10253906,-0.046203613,-0.024887085,-0.011802673,0.121398926,0.08911133,-0.04824829,0.06524658,0.014122009,0.029449463,0.02696228,-0.0017023087,-0.018218994,0.05154419,0.014198303,-0.021438599,-0.050201416,0.0032463074,0.013626099,-0.09277344,0.028839111,0.06628418,-0.031982422,0.0011644363,-0.07421875,0.019317627,0.015106201,0.025314331,0.047424316,0.054748535,0.0064430237,-0.035827637,0.05255127,-0.07159424,-0.078186035,-0.046325684,0.054779053,-0.08319092,0.0039138794,0.040924072,-0.034057617,0.006175995,0.017044067,0.0031318665,0.00868988,-0.02760315,-0.04336548,-0.034454346,-0.011779785,-0.011787415,0.014961243,0.034301758,-0.053985596,-0.030670166,0.017807007,0.050720215,-0.034454346,0.019012451,0.036712646,0.0035247803,-0.04562378,-0.062561035,0.09472656,0.014526367,0.00067710876,-0.025985718,0.050109863,-0.0049057007,0.0982666,-0.014656067,-0.0041542053,-0.121154785,0.04550171,-0.050109863,0.001964569,0.029006958,-0.05279541,0.011833191,-0.055633545,-0.042877197,-0.0713501,-0.039367676,-0.04949951,-0.08654785,0.0054473877,-0.033172607,-0.0030231476,0.03616333,0.043823242,0.01550293,0.0063095093,0.035491943,0.036621094,-0.083618164,-0.027450562,0.06463623,-0,-0.03640747,-0.043151855,0.055145264,0.035125732,0.07720947,-0.09173584,-0.045684814,-0.03616333,-0.06036377,-0.035217285,-0.014312744,-0.023223877,-0.064331055,-0.056152344,0.0043525696,-0.07672119,-0.0027542114,-0.08337402,-0.08465576,-0.03778076,-0.016448975,-0.0009379387,-0.04598999,-0.006324768,0.03050232,0.06390381,0.09552002,-0.038604736,-0.05935669,0.0803833,0.07043457,-0.038726807,-0.066101074,-0.0073509216,-0.08251953,-0.03451538,0.0008869171,-0.009384155,-0.113098145,0.046081543,-0.034973145,-0.023880005,-0.06311035,0.0154418945,-0.044647217,-0.024902344,0.037261963,0.04385376,0.08972168,0.034698486,-0.0008583069,0.038848877,-0.060333252,-0.007926941,0.009468079,0.022399902,-0.0010318756,-0.0062408447,0.07940674,0.02128601,-0.00730896,-0.11279297,0.0287323,-0.039855957,-0.029449463,-0.023498535,8.8095665e-05,-0.11352539,0.027679443,-0.04647827,-0.054260254,-0.045898438,0.04574585,0.061706543,0.0050849915,0.042114258,0.008544922,0.05239868,-0.059936523,0.026748657,-0.06982422,0.05078125,0.040802002,0.036010742,0.040283203,-0.016921997,0.08642578,-0.0395813,-0.034423828,0.08215332,-0.009315491,0.067871094,0.033447266,-0.07055664,-0.0211792,0,0.07519531,0.083984375,-0.05105591,-0.024673462,-0.07928467,0.028137207,0.12939453,0.045410156,0.04135132,0.04321289,-0.06652832,0.02659607,0.07537842,0.004459381,-0.09197998,-0.01159668,0.04953003,-0.0118255615,0.05883789,-0.0051651,0.072021484,-0.0058174133,-0.0395813,0.020965576,-0.028137207,0.050048828,0.005519867,0.004600525,-0.12683105,0.020950317,0.023773193,-0.07849121,-0.011009216,0.07635498,-0.059753418,0.005306244,0.08325195,0.044952393,-0.078430176,0.057617188,-0.05328369,0.043640137,-0.04159546,0.07470703,-0.038513184,-0.05899048,-0.022018433,0.08831787,0.008392334,0.0362854,-0.0029888153,0.006752014,0.045013428,-0.051879883,0.037994385,0.014251709,-0.043823242,-0.04437256,-0.018707275,0.030883789,0.10473633,-0.02772522,0.041015625,0.042785645,0.10015869,0.04168701,-0.0362854,-0.023544312,0.032104492,-0.012031555,-0.049835205,-0.038085938,-0.07733154,0.07623291,0.020736694,0.009307861,-0.030761719,0.0026798248,0.016601562,-0.018157959,-0.09790039,-0.050842285,-0.039031982,-0.023635864,0.040985107,0.0104904175,0.12573242,0.011207581,0.08050537,-0.03640747,0.044403076,0.07220459,0.03277588,-0.01727295,0.058166504,-0,0.039215088,-0.039001465,-0.07696533,0.10119629,-0.04525757,-0.10626221,-0.041290283,-0.00044679642,-0.005771637,-0.03289795,0.060150146,0.030227661,0.022216797,-0.020111084,0.14526367,0.053497314,-0.036468506,-0.02507019,-0.052734375,-0.010826111,0.042175293,0.078552246,0.017837524,-0.04888916,-0.026611328,0.068725586,0.007484436,0.06921387,0.057922363,0.033081055,0.008674622,0.023239136,-0.029830933,-0.011116028,-0.043060303,0.046447754,-0.13342285,0.05984497,0.030944824,0.037750244,0.02645874,0.0073776245,0.06903076,0.010375977,-0.03564453,0.111206055,-0.021743774,0.0390625,-0.002904892,-0.08215332,-0.03186035,0.038848877,0.06500244,0.1116333,0.016571045,0.13891602,-0.028167725,0.03564453,-0.039855957,-0.018096924,-0.010269165,-0.0023651123,-0.0079193115,-0.02305603]', 1, 'a8b91886-f1a9-4e90-9fd9-05eb56a54ba5', '\x4b098111bac01cf933e98674f8248f51333881e70d47f3f9845d5e7267b82b7649714e415e2a1bdeb14b1f5c16255501674811299a4fa6d912742e8647288af7300282ef59adf73a04f5bc4253b8fe46dd7197098c420bba917b1c5337f72fcff40375093b7ac8ae074863565d3215b1b87080a60d17677a29d77778c20ebf465d07fe1ac4758afab7ae2f7915bd3fd45d03a4a93ac6daf45edd66c510ee0799ba1519e6cd827d7bcafd77fad2f92913cd03f07adbe816be93035e7cb7a43f507d452cb9178ccebb0759eed651281ed758240df6010157a245dc2bf2d7dcec5459516adbc8460e1a90bebe7716368d4754477c951f6ccadb00d9f660522a19972a3a19661911d5b22adde678e66ced44cd416b9bc9866b9e90fffefd55bdbd7ff7ca64115cec5ad98e6467ce504893b7282045e65c11d9b2a0f5a64efb0ce91fcd11fb7fc9f56f92d03698fd35e40f62f55024195dbc5afc13214665556801b3284248e60d13f072ead96b7ec6dd38f65c19db3acc5d22fe91e30e7fd5edbdc7e5044a4b1bfeb27883b2e4e7b5e2c0e37042ed6c0109f23426fc72c2f7f9397ec97bd48b94750bb4f17b00db93b48f2f');
INSERT INTO public.hindsight_embedding VALUES ('[-0.17565918,-0.0059394836,-0.008255005,0.020751953,-0.0022525787,-0.007286072,-0.060516357,-0.041137695,-0.06713867,0.0021629333,0.025115967,0.08325195,0.033233643,-0.03866577,-0.06982422,0.040924072,0.0007634163,-0.12005615,-0.028381348,0.0071411133,-0.054504395,0.053619385,-0.044128418,0.09466553,-0.0038414001,0.03552246,-0.09338379,-0.003648758,0.017410278,0.007587433,-0.017120361,0.058624268,-0.0007300377,-0.040283203,0.037506104,0.12561035,0.051879883,-0.057769775,-0.01020813,-0.011390686,0.015151978,-0.052368164,0.0027751923,0.07043457,0.04248047,0.05960083,-0.011238098,-0.061767578,0.014190674,0.04147339,-0.027709961,-0.02973938,0.016571045,-0.025604248,-0.05227661,0.048980713,0.046844482,0.030761719,0.0009551048,0.001291275,0.022033691,-0.026779175,-0.045562744,0.044158936,0.05557251,0.06451416,-0.021469116,-0.15588379,-0.039733887,-0.036010742,0.08148193,-0.040802002,0.061553955,-0.008621216,0.015380859,0.084228516,0.06762695,-0.019104004,0.08648682,-0.06274414,-0.021469116,-0.09576416,-0.0037670135,0.05014038,-0.10797119,0.041137695,-0.020111084,-0.0062332153,-0.022216797,0.005908966,0.051239014,0.013389587,-0.035614014,0.12249756,-0.08178711,0.042114258,-0.017318726,0.034454346,0.007820129,0.06750488,-0.022445679,0.076660156,0.021530151,-0.020843506,-0.044403076,-0.025253296,-0.050689697,-0.008468628,-0.04373169,-0.05291748,0.005054474,-0.062072754,0.04135132,-0.011192322,-0.031921387,-0.017654419,-0.024230957,-0.047607422,-0.021820068,-0.05593872,0.11151123,0.04660034,0.009811401,-0.05328369,-0.1104126,-0.010566711,0.036071777,-0,0.0317688,-0.09869385,0.06463623,0.07244873,-0.01914978,0.03729248,-0.015380859,0.02760315,0.013893127,0.054138184,0.019897461,0.0104599,0.008346558,-0.1505127,0.00447464,-0.15759277,0.010147095,0.0018129349,-0.0018205643,-0.00023007393,0.054260254,-0.074035645,-0.09863281,0.020980835,0.10632324,0.051086426,0.03237915,-0.023361206,0.05328369,0.0769043,0.07220459,0.044921875,-0.023284912,-0.017501831,-0.08123779,-0.06896973,-0.0501709,-0.056854248,-0.12243652,-0.01159668,0.08355713,0.0013828278,-0.0715332,0.030136108,0.044006348,-0.0769043,0.02293396,0.03503418,0.08154297,-0.027694702,0.014533997,0.010284424,-0.013412476,0.031463623,0.05557251,-0.010688782,0.0013074875,-0.018966675,0.02619934,0.03024292,0.036254883,0.033050537,0.04458618,0.0065574646,0.0026569366,-0.09234619,0.011779785,0.029556274,-0.050079346,0.02180481,0.031341553,-0.016143799,-0.024551392,-0.03189087,-0.050201416,0.045715332,0.06518555,-0.005382538,-0.050964355,0.022644043,-0.020950317,0.044708252,0.11431885,0.08111572,0.026763916,-0.02708435,0.049316406,0.005847931,0.011711121,0.008415222,-0.07330322,0.0017576218,0.0065994263,0.003534317,-0.058654785,0,0.048583984,0.05935669,-0.048675537,-0.028656006,0.00056552887,-0.016464233,0.01109314,0.029556274,-0.023101807,0.015159607,-0.0010080338,0.016921997,0.0017652512,0.07519531,-0.003648758,0.045440674,-0.059265137,-0.109436035,-0.04248047,0.079956055,0.095703125,-0.0004682541,-0.0340271,0.095214844,-0.031829834,0.06097412,-0.01763916,-0.0063667297,0.012496948,0.03668213,-0.099243164,-0.09838867,0.0093307495,0.110839844,-0.03363037,0.026260376,0.07019043,0.030639648,0.011360168,-0.039093018,-0.0019512177,0.03845215,-0.06500244,0.0006828308,-0.032440186,-0.075927734,0.015045166,-0.06329346,0.066833496,0.00749588,-0.027435303,0.0018568039,0.002199173,0.020492554,-0.015930176,-0.007484436,0.038757324,-0.03704834,-0.052947998,0.024261475,0.02861023,0.037872314,0.04537964,-0.031219482,-0.005306244,0.029678345,0.06939697,-0.032318115,-0.004878998,-0.0413208,0.05343628,0.048828125,-0.054260254,0.038360596,-0.04071045,0.016937256,0.017654419,0.025817871,0.037017822,0.052978516,-0.018859863,0.018875122,-0.00687027,0.08581543,-0.055511475,-0.019729614,0.049804688,-0.0033931732,0.035705566,-0.06970215,-0.046203613,-0.018798828,-0.051696777,0.038024902,0.093688965,-0,-0.018722534,0.13867188,0.0037994385,0.03591919,0.064941406,-0.017166138,0.019058228,0.002418518,-0.0024528503,-0.021392822,-0.018569946,0.0017118454,0.011253357,0.0040359497,0.038024902,0.022323608,-0.08868408,-0.078063965,-0.036590576,-0.14318848,-0.018341064,0.02468872,0.07702637,-0.017913818,-0.05947876,-0.05105591,-0.09967041,0.020111084,0.062072754,0.017623901,-0.03201294,-0.016464233,-0.012763977,-0.1104126,0.026000977,0.022155762,-0.068115234,0.0042419434,-0.04119873,0.06677246,0.05178833,0.04989624,-0.033996582,0.035095215,0.082458496,0.023544312,-0.0463562,0.00011116266,-0.027816772,-0.06842041,0.03515625,-0.011177063,0.021270752,0.10632324,-0.01171875,0.03704834,-0.022476196,-0.08746338,0.004627228,0.101135254,-0.046447754,-0.02003479,-0.011497498,0.018615723]', 1, '304d772d-77a2-4b05-bdfe-867617be941f', '\x0641b721b87e6544d2731624f73e2841b44aad878099f6fd2298b6cbc6af1a7cdc43f09fd17d599e5e13279fa5ad8c3855f9155eb9d6d189c29b2465548269a0adf8d8ec019aad33875efb418e4f1958c6a097a827dff33e5b260f0d11cf7d92321c9541799ccd88e0fab4f5ce11f1c7b5f0c9af14d0af8bb0d53f96f1417f525f908d9e2993d2867b56460881ddadf20876018c813a885acebe557525d096c71640aaee9489be2617b9369ee992b96c297746a6db065b16fb3b227110f00a1d6cfe35cc5f1d40f8ef9e517405d087d732f038af82ed9eae1739e79469ddb5603843c7f6fe0c5422ddf3063037f02c393c792de5122c6892e6be95c537005ef337eef9e701cbd6ac545b7bacdbbc0d64eacbce761707f4865cbb021007d817183c7005c57739cad0c6ba95e5a7204ae713a869ef5189963cbfb9b7ac79b8116c2c45deb6c20ed202fd6b221115d83b31');
INSERT INTO public.hindsight_embedding VALUES ('[0.037628174,-0.040008545,-0.056762695,0.015914917,0.07989502,-0.00020766258,-0.029891968,0.05419922,0.011810303,-0.06323242,-0.02293396,-0.12768555,-0.06665039,0.020523071,0.01890564,-0.07495117,-0.008384705,-0.040222168,-0.007926941,-0.030899048,0.037628174,-0.043182373,0.03488159,0.044830322,0.041381836,-0.014549255,0.017532349,-0.046844482,0.0017633438,-0.025100708,0.0067825317,0.054870605,-0.07867432,-0.068725586,0.04449463,-0.05267334,0.012580872,0.013404846,-0.076171875,0.044158936,0.019561768,-0.042236328,-0.045532227,-0.05935669,0.028671265,0.076416016,-0.03656006,0.017578125,0.04333496,-0.061645508,-0.011413574,-0.01676941,-0.053253174,-0.02357483,0.023498535,-0.15209961,0.07098389,0.033416748,-0.011367798,0.11035156,-0.06707764,0.059143066,-0.020996094,-0.014953613,0.057891846,-0.05596924,-0.08514404,-0.070373535,-0.041381836,0.08972168,-0.018295288,-0.077819824,0.039794922,-0.06677246,-0.023483276,-0.018081665,0.11407471,-0.005847931,0.034484863,-0.009552002,-0.046661377,-0.019882202,0.011451721,0.04321289,0.031951904,-0.06329346,0.05883789,-0.07751465,-0.015991211,0.037078857,-0.058502197,-0.060577393,0.031799316,0.08459473,0.0657959,0.06677246,0.06500244,0.08459473,0.061645508,-0.0014762878,-0.029800415,0.048706055,-0.03186035,0.023391724,-0.07897949,0.058166504,-0.014801025,0.06359863,0.030670166,-0.015579224,-0.044830322,-0.031036377,-0.021499634,-0.008323669,-0.09509277,0.015823364,0.07220459,-0.15039062,0.07873535,0.064941406,-0.027282715,-0.027359009,-0.004070282,0.06213379,-0.0446167,-0.009925842,0.035003662,-0,-0.105895996,0.04034424,-0.006084442,-0.027130127,-0.09710693,0.016921997,-0.063964844,-0.050323486,0.023086548,0.031021118,-0.05041504,0.045532227,-0.042877197,0.07147217,-0.010040283,-0.10571289,0.020584106,0.026641846,0.007659912,-0.030181885,-0.02999878,-0.0892334,0.054748535,0.009941101,0.02331543,-0.011367798,0.069885254,-0.023666382,0.056884766,0.031799316,-0.0023994446,0.024169922,-0.02331543,-0.007358551,-0.090148926,0.049591064,-0.01727295,-0.034942627,-0.13122559,0.08404541,0.07373047,0.039764404,0.0007081032,-0.053710938,-0.020233154,0.055419922,-0.062316895,-0.03845215,0.0048179626,-0.05895996,0.0008831024,0.030151367,-0.039489746,-0.0051116943,0.05810547,-0.017089844,0.033996582,-0.018447876,0.08807373,0.012481689,-0.08239746,0.0541687,0.023971558,0.07513428,0.07849121,0.015167236,0.031677246,0.007019043,-0.0635376,-0.037963867,-0.028137207,-0.01033783,0.10491943,-0.023422241,-0.013641357,0.030715942,0.021820068,0.018600464,0.01802063,-0.012413025,-0.076049805,0.026031494,0.037902832,-0.019042969,0.020446777,-0.07067871,-0.0078125,-0.002193451,-0.014434814,-0.0021972656,-0.034942627,-0.030700684,-0.041137695,-0.010108948,-0.02355957,0,0.017028809,0.08874512,0.053222656,0.029144287,0.03842163,0.027175903,0.01789856,0.09436035,0.07745361,0.13867188,-0.02822876,-0.04244995,0.033203125,0.017440796,0.027770996,0.012062073,0.02192688,-0.043121338,0.007686615,-0.011306763,-0.055725098,0.014701843,-0.0037269592,0.058166504,-0.107543945,0.078125,-0.04800415,-0.02418518,-0.046813965,-0.019927979,-0.023086548,0.019332886,-0.05328369,0.0335083,-0.023452759,0.016433716,0.023849487,0.09906006,0.008552551,0.059326172,-0.064697266,-0.034057617,0.03111267,-0.014381409,0.03479004,-0.011100769,0.039123535,-0.093933105,0.07373047,0.03387451,0.114868164,-0.022476196,0.0070228577,0.008071899,-0.08074951,-0.036071777,0.029586792,-0.0042648315,0.0036144257,-0.03692627,0.10424805,0.08630371,-0.048187256,-0.0048294067,-0.06921387,-0.040405273,-0.064575195,-0.027297974,0.12432861,-0.003917694,-0.0012187958,0.037261963,0.02583313,0.016555786,-0.050201416,-0.050842285,0.010635376,0.05508423,0.10211182,0.030319214,0.05807495,-0.027648926,0.07281494,-0.03265381,0.05267334,-0.08862305,0.022567749,-0.034729004,0.04663086,-0.020324707,-0.0128479,0.019958496,-0.049713135,-0.03668213,-0.0045394897,-0,0.0035362244,-0.008613586,0.027069092,0.15588379,-0.024734497,-0.0473938,-0.010528564,0.10687256,-0.023361206,0.0758667,-0.013847351,-0.0056991577,0.07495117,-0.043304443,-0.05819702,0.013847351,-0.03475952,0.058746338,0.038879395,0.015960693,0.051879883,0.08679199,-0.034057617,-0.021881104,0.016296387,-0.017868042,-0.031585693,0.0021514893,0.024169922,-0.018096924,0.005077362,0.0491333,-0.0034675598,0.046295166,-0.02619934,-0.08123779,-0.003206253,-0.00041294098,-0.048583984,0.016723633,0.027954102,0.012367249,-0.024673462,-0.06738281,0.023345947,0.023834229,-0.12719727,-0.031982422,-0.06286621,-0.022979736,0.054473877,0.034332275,0.027130127,0.09637451,0.038238525,-0.032928467,-0.10241699,0.00459671,-0.101623535,-0.033843994,-0.015640259,-0.07330322,0.055145264,0.0063056946]', 1, '003936d9-01a5-441d-a7e0-dcb948b881dc', '\x1d003b1b2f0e86d686ca324fe458497e04f442f795cc92b7b0946a8c7fed07516eacfc0d0dcee8b0513f7d8d49cd6c4a0fc003ad25cdf2b0849d1aa3e3283b104182e268f8ea14b390b75b526dd5664d5f68a06c699fa34af34d4573c11c3cdb80828384a1c5925e84aa3047e57edaa354cca1ab89e930b75482303af5cea94e0f664eadd90eab1af548a4f182843e4b8986c3a12dcd30f484ba3a0ff7781bd2401ce3ed198c2227f19c68607fcaf764550aecbd9f47a98a5149fe92e5cc1f129e86cea10d8586d68c8d484fa657cb0734d4433f15e42fb7eae87000ffefb0424d22ecec1d8fea0473da7c8b41ed2646');
INSERT INTO public.hindsight_embedding VALUES ('[0.058807373,0.0060043335,0.048706055,-0.0051727295,0.041534424,0.07006836,0.00793457,0.046081543,-0.08294678,-0.06335449,-0.016113281,-0.0023498535,-0.027420044,0.0006155968,-0.053741455,-0.030471802,-0.06665039,-0.012748718,-0.052856445,-0.026473999,0.028564453,0.02407837,-0.01725769,-0.07354736,0.040649414,0.011260986,0.029586792,-0.025360107,-0.0010290146,-0.06518555,-0.046875,0.016738892,-0.14428711,0.016815186,0.03781128,0.10119629,0.0023517609,-0.028274536,-0.0015983582,0.00075912476,0.09197998,-0.01889038,0.016296387,0.031829834,-0.010665894,0.014755249,0.06390381,-0.034729004,-0.01878357,0.04748535,-0.010757446,-0.008918762,-0.007987976,0.032562256,-0.016937256,-0.071899414,0.031585693,-0.05935669,-0.011077881,0.0015630722,0.048583984,0.047973633,-0.05984497,0.0016822815,-0.027420044,-0.018875122,-0.03125,-0.048706055,-0.0362854,-0.012634277,0.08874512,0.01234436,-0.03692627,-0.07702637,0.03427124,-0.037841797,0.0065307617,-0.033081055,-0.0657959,0.025497437,-0.004562378,0.02470398,-0.023361206,0.071899414,-0.003704071,-0.028076172,0.01676941,0.030303955,-0.013763428,0.09661865,0.019470215,0.01133728,-0.0046081543,0.051757812,-0.09667969,0.011665344,-0.037231445,0.05557251,-0.007850647,0.040771484,0.044525146,0.06008911,-0.046813965,0.021118164,-0.007118225,-0.006641388,0.024871826,0.0039787292,-0.043518066,-0.09136963,0.014678955,-0.0026931763,-0.025146484,-0.019607544,-0.036743164,-0.028396606,-0.060638428,-0.019577026,0.027389526,0.040496826,0.053497314,0.014122009,0.06756592,0.011131287,-0.053771973,0.09729004,0.013786316,-0,-0.07775879,0.003862381,0.0075149536,-0.013534546,0.10736084,-0.05255127,-0.07409668,0.07952881,-0.044036865,-0.046875,-0.12164307,-0.060546875,-0.035980225,-0.121398926,-0.019088745,-0.07952881,0.07196045,-0.009086609,-0.042236328,-0.11505127,0.058380127,0.027450562,-0.016036987,-0.060333252,-0.07220459,0.006084442,-0.06829834,0.040161133,0.036956787,0.033966064,-0.038146973,0.027130127,0.0074768066,0.0026855469,0.06323242,0.025375366,-0.0087890625,-0.009880066,-0.049041748,-0.04812622,-0.05532837,-0.05505371,-0.04156494,0.040374756,0.03555298,-0.03125,0.058624268,-0.04776001,0.042907715,0.028396606,0.03817749,-0.028305054,0.016296387,0.055419922,-0.010879517,-0.07977295,-0.014625549,0.03768921,-0.019424438,0.03491211,0.076049805,0.006313324,0.056549072,-0.011497498,0.06402588,0.022216797,0.04498291,-0.06866455,0.03237915,-0.0039978027,0.0009198189,0.00037002563,0.036621094,-0.010910034,0.06402588,0.08758545,0.021514893,-0.045288086,0.10675049,0.0042152405,0.001036644,0.08728027,-0.041015625,0.02859497,0.1282959,-0.070739746,0.011779785,-0.07086182,-0.060424805,-0.00048446655,0.0032539368,0.035064697,-0.02293396,-0.0758667,-0.04248047,0,0.02734375,-0.021728516,-0.011146545,-0.06286621,-0.047210693,-0.007194519,0.101867676,0.042999268,-0.03933716,0.033843994,-0.121154785,-0.051971436,0.0904541,-0.00022697449,-0.01777649,-0.03390503,0.10534668,0.019302368,0.05303955,0.016601562,0.03643799,0.006702423,-0.07366943,0.084472656,-0.009674072,-0.036956787,0.08795166,-0.022003174,-0.0001809597,-0.025161743,0.043884277,-0.05822754,0.03012085,0.045532227,-0.09790039,0.06488037,0.05444336,0.07611084,0.02911377,0.048950195,0.05203247,-0.14160156,0.04736328,0.012619019,-0.007282257,0.05633545,-0.03237915,0.11151123,-0.05166626,0.103271484,0.1027832,0.011062622,0.0011949539,0.008346558,0.052520752,0.06359863,-0.028808594,-0.011146545,-0.0013895035,-0.0068740845,0.044006348,0.015686035,-0.021469116,-0.008560181,0.016204834,-0.007873535,0.012931824,0.008773804,-0.10656738,-0.1104126,-0.048828125,-0.022766113,-0.116882324,-0.07910156,-0.053894043,-0.055358887,-0.0024299622,0.042175293,0.052581787,-0.0075035095,-0.044677734,-0.057739258,-0.008804321,0.017547607,0.030532837,-0.087524414,0.1616211,-0.015686035,0.10003662,0.006702423,0.095336914,0.047943115,-0.004508972,-0.013671875,-0.05328369,-0,0.027160645,-0.02947998,0.064453125,-0.0368042,-0.030670166,-0.013320923,0.12347412,0.097839355,-0.051818848,0.08453369,0.066589355,-0.027709961,-0.031158447,-0.0058021545,0.039215088,-0.0015678406,0.04727173,-0.057495117,-0.001329422,-0.030578613,-0.06951904,-0.013412476,0.020370483,-0.0077667236,-0.02571106,-0.025878906,-0.014640808,0.022094727,0.05291748,-0.11022949,0.08685303,0.014785767,-0.064208984,-0.027664185,-0.058044434,0.02293396,0.047332764,0.005180359,0.04321289,0.0064849854,0.026306152,0.077697754,-0.035980225,0.06414795,-0.026184082,0.021865845,0.013961792,0.07745361,-0.0042686462,-0.042877197,0.046325684,0.03842163,-0.019363403,0.040100098,-0.026824951,-0.056610107,0.030426025,-0.011962891,-0.07342529,0.10083008,0.074279785,0.12634277,0.0008111,-0.01084137]', 1, 'd784d84b-837c-4b7e-beec-6ddffaade009', '\xb20194e83eb6487c91251a6c6cb713b66900ce0f38126416a3f25951a74cff6adf257b4c810f33f4d7748d2a1dd5f5debeba14e932bce4982b65dfd94c6167f719828a1c141aec5dc5b2e870a34db402912d7768b01a6af8ab5ea35b5fd320872d040f83d1b6920c87f2f3340b7303f56000dc1dbe2f92f8a93f9068d72a0d3cd7b17db5510f1bf82760b3da1e90b01c');
INSERT INTO public.hindsight_embedding_space VALUES (1, 'english', 384, true, NULL, '{}');
INSERT INTO public.hindsight_entity VALUES ('38713ccc-05c1-4acd-ac81-8e07c13b307d', 'Inés', 'ines', '', '2026-12-26 21:41:21.76792+00', 'harbour');
INSERT INTO public.hindsight_entity VALUES ('c8c6612a-e404-456a-802f-bb7c72b02717', 'Kittiwake', 'kittiwake', '', '2026-12-26 21:41:21.76792+00', 'harbour');
INSERT INTO public.hindsight_entity VALUES ('7b2da4d8-8f26-4e93-86de-86b97c1dde33', 'Bo', 'bo', '', '2026-12-26 21:41:21.76792+00', 'harbour');
INSERT INTO public.hindsight_event VALUES ('bc9d5d33-3f27-415e-9633-b95b81979f02', 'harbour', NULL, '', 'configure', '', 'python', '{"kind": "bank", "fields": ["mission"], "values": {}}', '2026-12-26 21:41:21.285588+00');
INSERT INTO public.hindsight_event VALUES ('58f9acac-9650-4cea-b20e-9b83bf0780e1', 'harbour', NULL, 'a', 'retain', '', 'python', '{"change": "retain", "facts_added": 1, "facts_removed": 0}', '2026-12-26 21:41:21.721596+00');
INSERT INTO public.hindsight_event VALUES ('849b95c5-5a79-4246-8b83-4d651db897ee', 'harbour', NULL, 'b', 'retain', '', 'python', '{"change": "retain", "facts_added": 1, "facts_removed": 0}', '2026-12-26 21:41:21.746227+00');
INSERT INTO public.hindsight_event VALUES ('fef482a8-e6b7-4fa9-8325-0bbd21cd51f7', 'harbour', NULL, 'chat', 'retain', '', 'python', '{"change": "retain", "facts_added": 2, "facts_removed": 0}', '2026-12-26 21:41:21.774144+00');
INSERT INTO public.hindsight_event VALUES ('add8d6f3-9360-48ec-8844-3ddd0a519e1d', 'harbour', NULL, 'fuel', 'retain', '', 'python', '{"change": "retain", "facts_added": 1, "facts_removed": 0}', '2026-12-26 21:41:21.79204+00');
INSERT INTO public.hindsight_event VALUES ('37e1f078-d447-4005-af36-6a18b217059b', 'harbour', NULL, 'fuel', 'edit', '', 'python', '{"ids": ["003936d9-01a5-441d-a7e0-dcb948b881dc"], "change": "fact_edited", "fields": ["text"]}', '2026-12-26 21:41:21.845216+00');
INSERT INTO public.hindsight_event VALUES ('4bdf64c1-cceb-4458-b6c1-f7cfd5ae74bf', 'harbour', NULL, '', 'configure', '', 'python', '{"id": "0dc8fe38-42d5-43c3-ae23-c9ec97a061fb", "kind": "mental model", "change": "created"}', '2026-12-26 21:41:21.85663+00');
INSERT INTO public.hindsight_event VALUES ('f2235904-a45a-4ce5-8f78-8a979f8d5004', 'harbour', '2234a5eb-3c96-44c1-891b-8250ec346768', '', 'consolidate', 'worker', 'worker', '{"ids": ["61bd41f9-7dca-4583-8884-a0b9795c41f9", "e41d2e53-9e30-409a-a7c4-d0546c91a6ad", "a8b91886-f1a9-4e90-9fd9-05eb56a54ba5", "304d772d-77a2-4b05-bdfe-867617be941f", "003936d9-01a5-441d-a7e0-dcb948b881dc"], "change": "batch", "counts": {"facts": 5, "observations_created": 1}}', '2026-12-26 21:41:25.083604+00');
INSERT INTO public.hindsight_event VALUES ('3f2e9651-223e-4e75-a0a6-f1ead7c34e5d', 'harbour', '2234a5eb-3c96-44c1-891b-8250ec346768', '', 'consolidate', 'worker', 'worker', '{"change": "finished", "counts": {"facts": 5, "observations_created": 1}}', '2026-12-26 21:41:25.103752+00');
INSERT INTO public.hindsight_event VALUES ('020699be-aa3c-4e1f-a691-3d70615e0c40', 'harbour', 'abc30bca-2f63-4513-8838-4cea79947c3b', '', 'refresh', '', 'python', '{"id": "0dc8fe38-42d5-43c3-ae23-c9ec97a061fb", "changed": true, "evidence": 4}', '2026-12-26 21:41:25.138836+00');
INSERT INTO public.hindsight_event VALUES ('0b71b07d-cbb6-4683-896a-a232f4b01673', 'harbour', NULL, '', 'export', 'command:hindsight_export', 'command', '{"by": "bank", "named": [], "counts": {"bank": 1, "unit": 6, "scope": 3, "entity": 3, "counter": 1, "mention": 3, "passage": 5, "document": 4, "directive": 1, "mental_model": 1, "unfinished_retain": 1, "observation_source": 2}}', '2026-12-26 21:41:26.4427+00');
INSERT INTO public.hindsight_mental_model VALUES ('0dc8fe38-42d5-43c3-ae23-c9ec97a061fb', '0dc8fe38-42d5-43c3-ae23-c9ec97a061fb', 'Ferry', 'When does the ferry leave?', '{}', 'all_strict', '[]', '{}', 2048, 'full', true, '', 0, '*Extractive digest: quoted from memory, best match first.*
- The ferry leaves at nine. (observed 2 times, last on 2025-01-12)
- Inés: I moor the Kittiwake at berth 4. (chat, 2025-03-05)
- Bo: The crane was serviced on 3 March 2025. (chat, 2025-03-05)
- Diesel costs 3 euros a litre. (fuel, 2025-02-01)', '{d784d84b-837c-4b7e-beec-6ddffaade009,a8b91886-f1a9-4e90-9fd9-05eb56a54ba5,304d772d-77a2-4b05-bdfe-867617be941f,003936d9-01a5-441d-a7e0-dcb948b881dc}', '', true, 6, 'b823f6e6747232c58b93482c680fc718', '2026-12-26 21:41:25.13812+00', NULL, 0, NULL, '2026-12-26 21:41:21.851428+00', 'harbour');
INSERT INTO public.hindsight_mention VALUES (1, '38713ccc-05c1-4acd-ac81-8e07c13b307d', 'a8b91886-f1a9-4e90-9fd9-05eb56a54ba5', '');
INSERT INTO public.hindsight_mention VALUES (2, 'c8c6612a-e404-456a-802f-bb7c72b02717', 'a8b91886-f1a9-4e90-9fd9-05eb56a54ba5', '');
INSERT INTO public.hindsight_mention VALUES (3, '7b2da4d8-8f26-4e93-86de-86b97c1dde33', '304d772d-77a2-4b05-bdfe-867617be941f', '');
INSERT INTO public.hindsight_observation_source VALUES (1, 'e41d2e53-9e30-409a-a7c4-d0546c91a6ad', 'd784d84b-837c-4b7e-beec-6ddffaade009');
INSERT INTO public.hindsight_observation_source VALUES (2, '61bd41f9-7dca-4583-8884-a0b9795c41f9', 'd784d84b-837c-4b7e-beec-6ddffaade009');
INSERT INTO public.hindsight_operation VALUES ('2234a5eb-3c96-44c1-891b-8250ec346768', 'consolidation', 'completed', '{"observation_scopes": null}', '{"facts": 5, "observations_created": 1}', '', 'consolidation:74234e98afe7498fb5daf1f36ac2d78a', 'consolidation', '2026-12-26 21:41:21.728962+00', '', 1, 0, NULL, 'vm:13694', NULL, NULL, 5, 5, '2026-12-26 21:41:21.728962+00', '2026-12-26 21:41:21.867977+00', '2026-12-26 21:41:25.103049+00', '2026-12-26 21:41:25.103049+00', 'harbour', '', '');
INSERT INTO public.hindsight_operation VALUES ('abc30bca-2f63-4513-8838-4cea79947c3b', 'refresh_mental_model', 'completed', '{"mental_model_id": "0dc8fe38-42d5-43c3-ae23-c9ec97a061fb"}', '{"mode": "full", "note": "", "outcome": "written"}', '', '', 'refresh:0dc8fe38-42d5-43c3-ae23-c9ec97a061fb', '2026-12-26 21:41:21.857718+00', '', 1, 0, NULL, 'vm:13694', NULL, NULL, 1, 1, '2026-12-26 21:41:21.857718+00', '2026-12-26 21:41:25.111297+00', '2026-12-26 21:41:25.141866+00', '2026-12-26 21:41:25.141866+00', 'harbour', '', 'python');
INSERT INTO public.hindsight_operation VALUES ('fcff22da-1372-494f-b02a-deca99f043e0', 'retain', 'pending', '{"items": 1, "documents": [{"items": [{"key": "", "role": "", "tags": [], "title": "", "content": "The lighthouse is painted red.", "context": "", "speaker": "", "entities": [], "metadata": {}, "strategy": "", "fact_type": "", "timestamp": null, "document_id": "queued", "update_mode": null, "observation_scopes": null}], "append": false, "document_id": "queued"}], "document_ids": ["queued"]}', '{}', '', '', 'retain', '2026-12-26 21:41:25.206954+00', '', 0, 0, NULL, '', NULL, NULL, 0, 1, '2026-12-26 21:41:25.206954+00', NULL, NULL, '2026-12-26 21:41:25.206954+00', 'harbour', '', 'python');
INSERT INTO public.hindsight_passage VALUES ('9152065d-cbae-4f5b-82b8-e201b0a1e3e4', 0, 'The ferry leaves at nine.', true, '', '', '2025-01-10 00:00:00+00', 0, '{ferry}', '{}', NULL, '[]', true, '', '2026-12-26 21:41:21.289622+00', 'harbour', 1, 2, '', '', '', '', '', false, '');
INSERT INTO public.hindsight_passage VALUES ('fbb8cf94-711f-4b66-b777-947a8c772a63', 0, 'The ferry leaves at nine.', true, '', '', '2025-01-12 00:00:00+00', 0, '{ferry}', '{}', NULL, '[]', true, '', '2026-12-26 21:41:21.734686+00', 'harbour', 2, 2, '', '', '', '', '', false, '');
INSERT INTO public.hindsight_passage VALUES ('1bb9eb89-35c0-4eb8-acc3-2f3095f75350', 0, 'Inés: I moor the Kittiwake at berth 4.
', true, 'Inés', 'Morning call', '2025-03-05 08:00:00+00', 0, '{}', '{"channel": "radio"}', NULL, '[]', true, '', '2026-12-26 21:41:21.750153+00', 'harbour', 3, 2, '', '', '', '', '', false, '');
INSERT INTO public.hindsight_passage VALUES ('566ed8ac-5741-4a53-b5db-b2fb9fcf483b', 1, 'Bo: The crane was serviced on 3 March 2025.', false, 'Bo', 'Morning call', '2025-03-05 08:00:00+00', 0, '{}', '{"channel": "radio"}', NULL, '[]', true, '', '2026-12-26 21:41:21.750153+00', 'harbour', 3, 2, '', '', '', '', '', false, '');
INSERT INTO public.hindsight_passage VALUES ('26ea2de2-b094-4cb5-8a4b-ac103b8c0b67', 0, 'Diesel costs 2 euros a litre.', true, '', '', '2025-02-01 00:00:00+00', 0, '{}', '{}', NULL, '[]', true, '', '2026-12-26 21:41:21.778227+00', 'harbour', 4, 2, '', '', '', '', '', true, '');
INSERT INTO public.hindsight_scope_revision VALUES (1, '{ferry}', 'world', 'dd9e913b-9848-17d0-48fa-dbd4f23cf908', 2, 2, 2, 0, 0, '2026-12-26 21:41:21.743437+00', 'harbour');
INSERT INTO public.hindsight_scope_revision VALUES (3, '{}', 'world', '12d52a92-4ac6-bc76-ec41-01c5d1f55bb5', 3, 5, 4, 5, 0, '2026-12-26 21:41:21.828133+00', 'harbour');
INSERT INTO public.hindsight_scope_revision VALUES (6, '{ferry}', 'observation', '74b84d82-c2e1-80bd-287a-7cd4580c4b18', 1, 6, 6, 0, 0, '2026-12-26 21:41:25.077488+00', 'harbour');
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
INSERT INTO public.hindsight_unit VALUES ('d784d84b-837c-4b7e-beec-6ddffaade009', 0, 'observation', 'The ferry leaves at nine.', '', '', '{ferry}', '{}', '2025-01-12 00:00:00+00', NULL, NULL, NULL, 2, NULL, NULL, '', NULL, '', true, NULL, '2026-12-26 21:41:25.07551+00', '2026-12-26 21:41:25.075515+00', 'harbour', NULL, NULL, '{}', '', '');
INSERT INTO public.hindsight_unit VALUES ('61bd41f9-7dca-4583-8884-a0b9795c41f9', 0, 'world', 'The ferry leaves at nine.', '', '', '{ferry}', '{}', '2025-01-10 00:00:00+00', NULL, NULL, NULL, 1, '2026-12-26 21:41:25.08171+00', NULL, '', NULL, '', true, NULL, '2026-12-26 21:41:21.70792+00', '2026-12-26 21:41:21.707933+00', 'harbour', 1, '9152065d-cbae-4f5b-82b8-e201b0a1e3e4', '{}', '', '');
INSERT INTO public.hindsight_unit VALUES ('e41d2e53-9e30-409a-a7c4-d0546c91a6ad', 0, 'world', 'The ferry leaves at nine.', '', '', '{ferry}', '{}', '2025-01-12 00:00:00+00', NULL, NULL, NULL, 1, '2026-12-26 21:41:25.08171+00', NULL, '', NULL, '', true, NULL, '2026-12-26 21:41:21.740523+00', '2026-12-26 21:41:21.740528+00', 'harbour', 2, 'fbb8cf94-711f-4b66-b777-947a8c772a63', '{}', '', '');
INSERT INTO public.hindsight_unit VALUES ('a8b91886-f1a9-4e90-9fd9-05eb56a54ba5', 0, 'world', 'Inés: I moor the Kittiwake at berth 4.', 'Inés', 'Morning call', '{}', '{"channel": "radio"}', '2025-03-05 08:00:00+00', NULL, NULL, NULL, 1, '2026-12-26 21:41:25.08171+00', NULL, '', NULL, '', true, NULL, '2026-12-26 21:41:21.761475+00', '2026-12-26 21:41:21.76148+00', 'harbour', 3, '1bb9eb89-35c0-4eb8-acc3-2f3095f75350', '{}', '', '');
INSERT INTO public.hindsight_unit VALUES ('304d772d-77a2-4b05-bdfe-867617be941f', 1, 'world', 'Bo: The crane was serviced on 3 March 2025.', 'Bo', 'Morning call', '{}', '{"channel": "radio"}', '2025-03-05 08:00:00+00', '2025-03-03 00:00:00+00', '2025-03-03 23:59:59.999999+00', NULL, 1, '2026-12-26 21:41:25.08171+00', NULL, '', NULL, '', true, NULL, '2026-12-26 21:41:21.761527+00', '2026-12-26 21:41:21.761528+00', 'harbour', 3, '566ed8ac-5741-4a53-b5db-b2fb9fcf483b', '{}', '', '');
INSERT INTO public.hindsight_unit VALUES ('003936d9-01a5-441d-a7e0-dcb948b881dc', 0, 'world', 'Diesel costs 3 euros a litre.', '', '', '{}', '{}', '2025-02-01 00:00:00+00', NULL, NULL, NULL, 1, '2026-12-26 21:41:25.08171+00', NULL, '', NULL, '', true, '2026-12-26 21:41:21.823606+00', '2026-12-26 21:41:21.787179+00', '2026-12-26 21:41:21.823606+00', 'harbour', 4, '26ea2de2-b094-4cb5-8a4b-ac103b8c0b67', '{}', '', '');
INSERT INTO public.hindsight_unit_terms VALUES ('61bd41f9-7dca-4583-8884-a0b9795c41f9', '{7051425158941508894,6677723050693495459,-8494351734493601073}', 747481927994315484, 'harbour');
INSERT INTO public.hindsight_unit_terms VALUES ('e41d2e53-9e30-409a-a7c4-d0546c91a6ad', '{7051425158941508894,6677723050693495459,-8494351734493601073}', 747481927994315484, 'harbour');
INSERT INTO public.hindsight_unit_terms VALUES ('a8b91886-f1a9-4e90-9fd9-05eb56a54ba5', '{1390473247228717320,8424671699344000112,5505584433719036035,-137426118963518561,6380752046371618757,4881843243927886931,-599827336383958506,-7712301830128999928}', 1359962057713216906, 'harbour');
INSERT INTO public.hindsight_unit_terms VALUES ('304d772d-77a2-4b05-bdfe-867617be941f', '{-2910065958454135620,-4235647205506987430,-3657050367415611199,-8309145408846825625,-1325359175274899569,-6834996243040261703,4881843243927886931,-599827336383958506,-4600710681453633040}', 6654857316991237540, 'harbour');
INSERT INTO public.hindsight_unit_terms VALUES ('003936d9-01a5-441d-a7e0-dcb948b881dc', '{964911702009266854,-7884046499819940871,-8309145408846825625,-6082626970367717395,-6764207926976434901}', -2630056185766297387, 'harbour');
INSERT INTO public.hindsight_unit_terms VALUES ('d784d84b-837c-4b7e-beec-6ddffaade009', '{7051425158941508894,6677723050693495459,-8494351734493601073}', 747481927994315484, 'harbour');
INSERT INTO public.hindsight_worker_pulse VALUES ('vm', '2026-12-26 21:41:25.152377+00', 150);
SELECT pg_catalog.setval('public.auth_group_id_seq', 1, false);
SELECT pg_catalog.setval('public.auth_group_permissions_id_seq', 1, false);
SELECT pg_catalog.setval('public.auth_permission_id_seq', 105, true);
SELECT pg_catalog.setval('public.auth_user_groups_id_seq', 1, false);
SELECT pg_catalog.setval('public.auth_user_id_seq', 1, false);
SELECT pg_catalog.setval('public.auth_user_user_permissions_id_seq', 1, false);
SELECT pg_catalog.setval('public.django_admin_log_id_seq', 1, false);
SELECT pg_catalog.setval('public.django_content_type_id_seq', 45, true);
SELECT pg_catalog.setval('public.django_migrations_id_seq', 67, true);
SELECT pg_catalog.setval('public.django_q_ormq_id_seq', 3, true);
SELECT pg_catalog.setval('public.django_q_schedule_id_seq', 1, true);
SELECT pg_catalog.setval('public.hindsight_api_key_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_bank_alias_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_causal_link_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_deleted_document_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_document_id_seq', 4, true);
SELECT pg_catalog.setval('public.hindsight_followed_row_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_llm_call_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_mental_model_history_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_mention_id_seq', 3, true);
SELECT pg_catalog.setval('public.hindsight_observation_history_id_seq', 1, false);
SELECT pg_catalog.setval('public.hindsight_observation_source_id_seq', 2, true);
SELECT pg_catalog.setval('public.hindsight_scope_revision_id_seq', 6, true);
SELECT pg_catalog.setval('public.hindsight_supersession_id_seq', 1, false);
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
ALTER TABLE ONLY public.hindsight_bank_alias
    ADD CONSTRAINT hindsight_bank_alias_alias_key UNIQUE (alias);
ALTER TABLE ONLY public.hindsight_bank_alias
    ADD CONSTRAINT hindsight_bank_alias_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_bank_counter
    ADD CONSTRAINT hindsight_bank_counter_pkey PRIMARY KEY (bank_id);
ALTER TABLE ONLY public.hindsight_bank
    ADD CONSTRAINT hindsight_bank_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_causal_link
    ADD CONSTRAINT hindsight_causal_link_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_causal_link
    ADD CONSTRAINT hindsight_cause_once UNIQUE (cause_id, effect_id);
ALTER TABLE ONLY public.hindsight_deleted_document
    ADD CONSTRAINT hindsight_deleted_document_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_deleted_document
    ADD CONSTRAINT hindsight_deleted_once UNIQUE (bank_id, digest);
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
ALTER TABLE ONLY public.hindsight_event
    ADD CONSTRAINT hindsight_event_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_followed_row
    ADD CONSTRAINT hindsight_followed_once UNIQUE (model, path, key);
ALTER TABLE ONLY public.hindsight_followed_row
    ADD CONSTRAINT hindsight_followed_row_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_form_submission
    ADD CONSTRAINT hindsight_form_submission_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.hindsight_knowledge_node
    ADD CONSTRAINT hindsight_knowledge_node_mental_model_id_key UNIQUE (mental_model_id);
ALTER TABLE ONLY public.hindsight_knowledge_node
    ADD CONSTRAINT hindsight_knowledge_node_pkey PRIMARY KEY (id);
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
ALTER TABLE ONLY public.hindsight_knowledge_node
    ADD CONSTRAINT hindsight_node_name_once UNIQUE NULLS NOT DISTINCT (bank_id, parent_id, name);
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
ALTER TABLE ONLY public.hindsight_supersession
    ADD CONSTRAINT hindsight_supersession_once UNIQUE (old_id, new_id);
ALTER TABLE ONLY public.hindsight_supersession
    ADD CONSTRAINT hindsight_supersession_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_term_count
    ADD CONSTRAINT hindsight_term_count_pkey PRIMARY KEY (bank_id, term);
ALTER TABLE ONLY public.hindsight_unit
    ADD CONSTRAINT hindsight_unit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hindsight_unit_terms
    ADD CONSTRAINT hindsight_unit_terms_pkey PRIMARY KEY (unit_id);
ALTER TABLE ONLY public.hindsight_user_banks
    ADD CONSTRAINT hindsight_user_banks_pkey PRIMARY KEY (user_id);
ALTER TABLE ONLY public.hindsight_webhook
    ADD CONSTRAINT hindsight_webhook_pkey PRIMARY KEY (id);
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
CREATE INDEX hindsight_bank_alias_alias_0704be05_like ON public.hindsight_bank_alias USING btree (alias varchar_pattern_ops);
CREATE INDEX hindsight_bank_alias_bank_id_ea56bf94 ON public.hindsight_bank_alias USING btree (bank_id);
CREATE INDEX hindsight_bank_alias_bank_id_ea56bf94_like ON public.hindsight_bank_alias USING btree (bank_id varchar_pattern_ops);
CREATE INDEX hindsight_bank_counter_bank_id_b96ce019_like ON public.hindsight_bank_counter USING btree (bank_id varchar_pattern_ops);
CREATE INDEX hindsight_bank_id_c53e1274_like ON public.hindsight_bank USING btree (id varchar_pattern_ops);
CREATE INDEX hindsight_causal_link_effect_id_5f9082d5 ON public.hindsight_causal_link USING btree (effect_id);
CREATE INDEX hindsight_directive_bank_id_363d898d ON public.hindsight_directive USING btree (bank_id);
CREATE INDEX hindsight_directive_bank_id_363d898d_like ON public.hindsight_directive USING btree (bank_id varchar_pattern_ops);
CREATE INDEX hindsight_embedding_space_model_e08942ff_like ON public.hindsight_embedding_space USING btree (model text_pattern_ops);
CREATE INDEX hindsight_event_bank ON public.hindsight_event USING btree (bank_id, created_at);
CREATE INDEX hindsight_event_document ON public.hindsight_event USING btree (bank_id, document_id) WHERE (NOT (document_id = ''::text));
CREATE INDEX hindsight_event_recent ON public.hindsight_event USING btree (created_at);
CREATE INDEX hindsight_fingerprint ON public.hindsight_unit_terms USING btree (fingerprint);
CREATE INDEX hindsight_followed_due ON public.hindsight_followed_row USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX hindsight_followed_failing ON public.hindsight_followed_row USING btree (model) WHERE (NOT (error = ''::text));
CREATE INDEX hindsight_form_submission_digest_437498ac_like ON public.hindsight_form_submission USING btree (digest varchar_pattern_ops);
CREATE INDEX hindsight_hnsw_1_384 ON public.hindsight_embedding USING hnsw (((vector)::public.halfvec(384)) public.halfvec_ip_ops) WHERE ((space_id = 1) AND (public.vector_dims(vector) = 384));
CREATE INDEX hindsight_knowledge_node_parent_id_57357ca9 ON public.hindsight_knowledge_node USING btree (parent_id);
CREATE INDEX hindsight_llm_call_day ON public.hindsight_llm_call USING btree (day, bank_id) INCLUDE (tokens);
CREATE INDEX hindsight_mental_model_history_mental_model_id_9883d39f ON public.hindsight_mental_model_history USING btree (mental_model_id);
CREATE INDEX hindsight_mention_entity_id_0eeed8bf ON public.hindsight_mention USING btree (entity_id);
CREATE INDEX hindsight_mention_merged ON public.hindsight_mention USING btree (named_as) WHERE (NOT ((named_as)::text = ''::text));
CREATE INDEX hindsight_observation_history_observation_id_2f3f5bfb ON public.hindsight_observation_history USING btree (observation_id);
CREATE INDEX hindsight_observation_source_fact_id_0ad4127d ON public.hindsight_observation_source USING btree (fact_id);
CREATE UNIQUE INDEX hindsight_one_pending ON public.hindsight_operation USING btree (bank_id, dedupe_key) WHERE (((status)::text = 'pending'::text) AND (NOT ((dedupe_key)::text = ''::text)));
CREATE UNIQUE INDEX hindsight_one_primary_alias ON public.hindsight_bank_alias USING btree (bank_id) WHERE "primary";
CREATE UNIQUE INDEX hindsight_one_processing ON public.hindsight_operation USING btree (bank_id, lock_key) WHERE (((status)::text = 'processing'::text) AND (NOT ((lock_key)::text = ''::text)));
CREATE UNIQUE INDEX hindsight_one_space ON public.hindsight_embedding_space USING btree (active) WHERE active;
CREATE INDEX hindsight_operation_ended ON public.hindsight_operation USING btree (status, finished_at);
CREATE INDEX hindsight_operation_large ON public.hindsight_operation USING btree (bank_id, created_at) WHERE (((status)::text = ANY ((ARRAY['pending'::character varying, 'processing'::character varying])::text[])) AND ((lock_key)::text = 'retain:large'::text));
CREATE INDEX hindsight_operation_live ON public.hindsight_operation USING btree (bank_id, operation_type, created_at) WHERE ((status)::text = ANY ((ARRAY['pending'::character varying, 'processing'::character varying])::text[]));
CREATE INDEX hindsight_operation_recent ON public.hindsight_operation USING btree (created_at);
CREATE INDEX hindsight_operation_turn ON public.hindsight_operation USING btree (bank_id, operation_type, started_at);
CREATE INDEX hindsight_passage_bank_id_251993fa ON public.hindsight_passage USING btree (bank_id);
CREATE INDEX hindsight_passage_bank_id_251993fa_like ON public.hindsight_passage USING btree (bank_id varchar_pattern_ops);
CREATE INDEX hindsight_passage_order ON public.hindsight_passage USING btree (document_id, "position");
CREATE INDEX hindsight_passage_said ON public.hindsight_passage USING btree (bank_id, COALESCE("timestamp", created_at));
CREATE INDEX hindsight_passage_waiting ON public.hindsight_passage USING btree (bank_id) WHERE (NOT extracted);
CREATE INDEX hindsight_scope_recent ON public.hindsight_scope_revision USING btree (bank_id, revision);
CREATE INDEX hindsight_scope_tags ON public.hindsight_scope_revision USING gin (tags) WITH (fastupdate=off);
CREATE INDEX hindsight_supersession_new_id_2fecfc77 ON public.hindsight_supersession USING btree (new_id);
CREATE INDEX hindsight_terms ON public.hindsight_unit_terms USING gin (terms) WITH (fastupdate=off);
CREATE INDEX hindsight_terms_bank ON public.hindsight_unit_terms USING btree (bank_id);
CREATE INDEX hindsight_unit_backlog ON public.hindsight_unit USING btree (bank_id, created_at) WHERE ((consolidated_at IS NULL) AND ((fact_type)::text = ANY ((ARRAY['world'::character varying, 'experience'::character varying])::text[])) AND (invalidated_at IS NULL) AND (consolidation_failed_at IS NULL));
CREATE INDEX hindsight_unit_bank ON public.hindsight_unit USING btree (bank_id, created_at);
CREATE INDEX hindsight_unit_experience ON public.hindsight_unit USING btree (created_at) WHERE ((fact_type)::text = 'experience'::text);
CREATE INDEX hindsight_unit_invalidated ON public.hindsight_unit USING btree (bank_id) WHERE (invalidated_at IS NOT NULL);
CREATE INDEX hindsight_unit_key ON public.hindsight_unit USING btree (bank_id, key, mentioned_at) WHERE (NOT ((key)::text = ''::text));
CREATE INDEX hindsight_unit_observation ON public.hindsight_unit USING btree (bank_id, created_at) WHERE ((fact_type)::text = 'observation'::text);
CREATE INDEX hindsight_unit_order ON public.hindsight_unit USING btree (document_id, "position");
CREATE INDEX hindsight_unit_passage_id_6fcc8e25 ON public.hindsight_unit USING btree (passage_id);
CREATE INDEX hindsight_unit_recent ON public.hindsight_unit USING btree (created_at);
CREATE INDEX hindsight_unit_said ON public.hindsight_unit USING btree (bank_id, mentioned_at);
CREATE INDEX hindsight_unit_set_aside ON public.hindsight_unit USING btree (bank_id) WHERE ((consolidated_at IS NULL) AND ((fact_type)::text = ANY ((ARRAY['world'::character varying, 'experience'::character varying])::text[])) AND (invalidated_at IS NULL) AND (consolidation_failed_at IS NOT NULL));
CREATE INDEX hindsight_unit_tags ON public.hindsight_unit USING gin (tags) WITH (fastupdate=off);
CREATE INDEX hindsight_unit_time ON public.hindsight_unit USING btree (bank_id, COALESCE(occurred_start, mentioned_at));
CREATE INDEX hindsight_unit_unindexed ON public.hindsight_unit USING btree (bank_id) WHERE (NOT indexed);
CREATE INDEX hindsight_unit_when ON public.hindsight_unit USING btree (COALESCE(occurred_start, mentioned_at));
CREATE INDEX hindsight_webhook_bank_id_ecb963e6 ON public.hindsight_webhook USING btree (bank_id);
CREATE INDEX hindsight_webhook_bank_id_ecb963e6_like ON public.hindsight_webhook USING btree (bank_id varchar_pattern_ops);
CREATE INDEX hindsight_worker_pulse_host_30a59ea3_like ON public.hindsight_worker_pulse USING btree (host varchar_pattern_ops);
CREATE INDEX success_index ON public.django_q_task USING btree ("group", name, func) WHERE success;
CREATE TRIGGER hindsight_added AFTER INSERT ON public.hindsight_observation_source REFERENCING NEW TABLE AS links FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_sources_added();
CREATE TRIGGER hindsight_added AFTER INSERT ON public.hindsight_supersession REFERENCING NEW TABLE AS links FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_links_changed();
CREATE TRIGGER hindsight_added AFTER INSERT ON public.hindsight_unit REFERENCING NEW TABLE AS units FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_units_came_or_went('added', '1');
CREATE TRIGGER hindsight_added AFTER INSERT ON public.hindsight_unit_terms REFERENCING NEW TABLE AS entries FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_count_terms('1');
CREATE TRIGGER hindsight_edited BEFORE UPDATE ON public.hindsight_unit FOR EACH ROW WHEN ((((((((((((old.bank_id)::text IS DISTINCT FROM (new.bank_id)::text) OR (old.text IS DISTINCT FROM new.text)) OR ((old.fact_type)::text IS DISTINCT FROM (new.fact_type)::text)) OR (old.context IS DISTINCT FROM new.context)) OR (old.tags IS DISTINCT FROM new.tags)) OR (old.observation_scopes IS DISTINCT FROM new.observation_scopes)) OR (old.mentioned_at IS DISTINCT FROM new.mentioned_at)) OR (old.occurred_start IS DISTINCT FROM new.occurred_start)) OR (old.occurred_end IS DISTINCT FROM new.occurred_end)) OR (old.invalidated_at IS DISTINCT FROM new.invalidated_at))) EXECUTE FUNCTION public.hindsight_unit_edited();
CREATE TRIGGER hindsight_keys_added AFTER INSERT ON public.hindsight_unit REFERENCING NEW TABLE AS units FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_keys_came_or_went();
CREATE TRIGGER hindsight_keys_removed AFTER DELETE ON public.hindsight_unit REFERENCING OLD TABLE AS units FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_keys_came_or_went();
CREATE TRIGGER hindsight_removed AFTER DELETE ON public.hindsight_document REFERENCING OLD TABLE AS documents FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_documents_removed();
CREATE TRIGGER hindsight_removed AFTER DELETE ON public.hindsight_mention REFERENCING OLD TABLE AS mentions FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_mentions_removed();
CREATE TRIGGER hindsight_removed AFTER DELETE ON public.hindsight_observation_source REFERENCING OLD TABLE AS links FOR EACH STATEMENT WHEN ((current_setting('hindsight.retiring'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.hindsight_sources_removed();
CREATE TRIGGER hindsight_removed AFTER DELETE ON public.hindsight_supersession REFERENCING OLD TABLE AS links FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_links_changed();
CREATE TRIGGER hindsight_removed AFTER DELETE ON public.hindsight_unit REFERENCING OLD TABLE AS units FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_units_came_or_went('removed', '-1');
CREATE TRIGGER hindsight_removed AFTER DELETE ON public.hindsight_unit_terms REFERENCING OLD TABLE AS entries FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_count_terms('-1');
CREATE TRIGGER hindsight_updated AFTER UPDATE ON public.hindsight_supersession REFERENCING OLD TABLE AS links FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_links_changed();
CREATE TRIGGER hindsight_updated AFTER UPDATE ON public.hindsight_unit REFERENCING OLD TABLE AS old_units NEW TABLE AS new_units FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_units_updated();
CREATE TRIGGER hindsight_updated_links AFTER UPDATE ON public.hindsight_unit REFERENCING OLD TABLE AS old_units NEW TABLE AS new_units FOR EACH STATEMENT EXECUTE FUNCTION public.hindsight_unlink_edited();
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
ALTER TABLE ONLY public.hindsight_bank_alias
    ADD CONSTRAINT hindsight_bank_alias_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_bank_counter
    ADD CONSTRAINT hindsight_bank_counter_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_causal_link
    ADD CONSTRAINT hindsight_causal_link_cause_id_cascade FOREIGN KEY (cause_id) REFERENCES public.hindsight_unit(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_causal_link
    ADD CONSTRAINT hindsight_causal_link_effect_id_cascade FOREIGN KEY (effect_id) REFERENCES public.hindsight_unit(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_deleted_document
    ADD CONSTRAINT hindsight_deleted_document_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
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
ALTER TABLE ONLY public.hindsight_knowledge_node
    ADD CONSTRAINT hindsight_knowledge_node_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_knowledge_node
    ADD CONSTRAINT hindsight_knowledge_node_mental_model_id_cascade FOREIGN KEY (mental_model_id) REFERENCES public.hindsight_mental_model(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_knowledge_node
    ADD CONSTRAINT hindsight_knowledge_node_parent_id_cascade FOREIGN KEY (parent_id) REFERENCES public.hindsight_knowledge_node(id) ON DELETE CASCADE;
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
ALTER TABLE ONLY public.hindsight_supersession
    ADD CONSTRAINT hindsight_supersession_new_id_cascade FOREIGN KEY (new_id) REFERENCES public.hindsight_unit(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.hindsight_supersession
    ADD CONSTRAINT hindsight_supersession_old_id_cascade FOREIGN KEY (old_id) REFERENCES public.hindsight_unit(id) ON DELETE CASCADE;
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
ALTER TABLE ONLY public.hindsight_user_banks
    ADD CONSTRAINT hindsight_user_banks_user_id_96b330fa_fk_auth_user_id FOREIGN KEY (user_id) REFERENCES public.auth_user(id) DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY public.hindsight_webhook
    ADD CONSTRAINT hindsight_webhook_bank_id_cascade FOREIGN KEY (bank_id) REFERENCES public.hindsight_bank(id) ON DELETE CASCADE;
