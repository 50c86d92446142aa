"""Which code reads or writes which table, for each ORM."""

import pytest

from tests.workspace import Workspace

FILES = {
    "blog/models.py": """
        from django.db import models
        class Stamped(models.Model):
            class Meta:
                abstract = True
        class Post(Stamped): ...
        class Tag(models.Model):
            class Meta:
                db_table = "labels"
        """,
    "blog/views.py": """
        from blog.models import Post, Stamped, Tag
        def posts():
            return Post.objects.all(), Stamped
        def keep(tag: Tag):
            tag.save()
        def only_typed(tag: Tag, seen: set):
            seen.add(tag)
        """,
    "alchemy.py": """
        from flask_sqlalchemy import SQLAlchemy
        from sqlalchemy.orm import Session
        from sqlmodel import SQLModel, select
        db = SQLAlchemy()
        class LineItem(db.Model): ...
        class Hero(SQLModel, table=True): ...
        class HeroForm(SQLModel): ...
        def store(session: Session, item: LineItem):
            session.add(item)
        def heroes():
            return select(Hero), HeroForm()
        """,
    "Shop.java": """
        import javax.persistence.Entity;
        import javax.persistence.EntityManager;
        @Entity class Pet {}
        class Pets {
            EntityManager manager;
            java.util.List<Pet> cached;
            void keep(Pet pet) { manager.persist(pet); }
            void load() { manager.find(Pet.class, 1); }
            void forget(Pet pet) { cached.remove(pet); }
        }
        """,
    "Owners.java": """
        package shop;
        import org.apache.ibatis.annotations.Select;
        interface Owners {
            @Select({"select * from owners", "join towns on id = #{id}"}) Object find(int id);
            Object search();
        }
        """,
    "mapper/Owners.xml": """
        <mapper namespace="shop.Owners">
          <sql id="source">from owners o <include refid="source"/> join log_${year}</sql>
          <select id="search">select * <include refid="source"/><where><if test="a">a &lt; #{a}</if></where></select>
        </mapper>
        """,
    "Shop.cs": """
        using Microsoft.EntityFrameworkCore;
        using System.ComponentModel.DataAnnotations.Schema;
        class Person {}
        [Table("visits")] class Visit {}
        class Context : DbContext {
            public DbSet<Person> People { get; set; }
            public DbSet<Visit> Visits => Set<Visit>();
        }
        class Desk {
            Context context;
            void List() { context.People.ToList(); }
            void Book(Visit visit) { context.Add(visit); }
        }
        """,
    "orm.ts": """
        import { Entity, Repository, getRepository } from "typeorm";
        @Entity() class UserProfile {}
        @Entity({ name: "notes" }) class Note {}
        class Users {
            constructor(private readonly profiles: Repository<UserProfile>, private cached: Note[]) {}
            all() { return this.profiles.find(); }
            notes() { return getRepository(Note).createQueryBuilder("n"); }
            first() { return this.cached.find(Boolean); }
        }
        """,
    "prisma.ts": """
        import { PrismaClient } from "@prisma/client";
        const prisma = globalThis.prisma || new PrismaClient();
        class Database extends PrismaClient {}
        export const articles = () => prisma.article.findMany();
        export const comment = (db: Database) => db.comment.create({});
        export const other = (api) => api.article.findMany();
        """,
}
USES = {
    "blog/views.py": {("posts", "blog_post"), ("keep", "labels")},
    "alchemy.py": {("store", "line_item"), ("heroes", "hero")},
    "Shop.java": {("Pets.keep", "Pet"), ("Pets.load", "Pet")},
    "Owners.java": {("Owners.find", "owners"), ("Owners.find", "towns"), ("Owners.search", "owners")},
    "Shop.cs": {("Desk.List", "People"), ("Desk.Book", "visits")},
    "orm.ts": {("Users.all", "user_profile"), ("Users.notes", "notes")},
    "prisma.ts": {("articles", "Article"), ("comment", "Comment")},
}


@pytest.fixture(scope="module")
def uses(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("models"))
    space.index(FILES, "--skip-blame")
    return [(*source.split("::"), table) for source, table in space.edges("depends_on")]


@pytest.mark.parametrize("file", USES)
def test_uses(uses, file):
    assert {(symbol, table) for path, symbol, table in uses if path == file} == USES[file]
